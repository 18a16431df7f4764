from pathlib import Path
from typing import Any

from reversal_invariance.analysis import losses
from reversal_invariance.command import run
from reversal_invariance.storage import Record, read_record, write_record
from reversal_invariance.synthetic.kinds import build_process
from reversal_invariance.synthetic.truth import true_divergence
from reversal_invariance.tokenization.windows import read_windows
from reversal_invariance.training.settings import Evaluation


def main(
    metrics: list[Path],
    manifest: Path,
    windows: Path,
    evaluation: Evaluation,
    alpha: float,
    labels: dict[str, Any],
    rows: Path,
) -> None:
    """From one cell's test losses: the gap by position, the likelihood ratio and the floor."""
    parameters = read_record(manifest)["source"].get("synthetic")
    process = build_process(parameters) if parameters else None
    sums = losses.finished_sums([read_record(path)["runs"] for path in metrics])
    context = labels["context"]
    ratio: Record = {
        "unit": "character" if process else "token",
        "estimator": "likelihood-ratio",
        "order": context,
        "truth": true_divergence(process, "likelihood-ratio", context),
    }
    seeds = len(sums[0]["nats"]) if sums else 0
    labels |= {"seeds": seeds, "seeds_lost": len(metrics) - seeds}
    # A cell in which every pair was lost keeps a row in each table.
    tables = {"divergence": [ratio], "window_gaps": [{"first": 1, "last": context}]}
    tables["floors"] = [{}] if process else []
    if sums:
        ratio |= losses.likelihood_ratio(sums[0], alpha)
        tables["window_gaps"] = list(losses.window_gaps(sums[0], sums[1], context, alpha))
    if sums and process:
        test = read_windows(windows).sample("test", "forward", evaluation.test_windows)
        tables["floors"] = list(losses.floors(sums, process, test, alpha))
    write_record(rows, {name: [labels | row for row in table] for name, table in tables.items()})


if __name__ == "__main__":
    run(main)

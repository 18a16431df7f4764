"""How often a crossed study finds an effect in text that has no arrow, with real training.

    python benchmarks/coin_flips.py FILE [FILE ...] --texts 14 --seeds 4 --out coin-flips.jsonl

Each file gives that many coin-flip texts of 1 MB, which differ in their coins and their splits.
Each is trained as the cell of `ask` at 300 steps, by the workflow's own jobs, on a GPU if there is
one. A text is a line of the output as soon as it is done, and one that is there is not run again.
"""

import argparse
import json
import multiprocessing
import os
import tempfile
from collections import defaultdict
from contextlib import chdir, redirect_stderr
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from reversal_invariance.measurement.effects import WEIGHTS, effect_in
from reversal_invariance.measurement.pooling import log_loss_by_block
from reversal_invariance.measurement.requests import ScoreRequest
from reversal_invariance.store.environment import ALLOCATOR, usable_cores
from reversal_invariance.store.request import Item
from reversal_invariance.study import work
from reversal_invariance.study.design import Study
from reversal_invariance.verdicts.rules import weigh
from reversal_invariance.verdicts.settings import Statistics


class Text(NamedTuple):
    file: str
    coins: int
    seeds: int
    resample: bool


def _study(text: Text) -> Study:
    corpus = {"name": "text", "path": text.file, "max_mb": 1, "surrogate": "coin-flip"}
    first = text.coins * text.seeds
    return Study(
        {"corpora": [corpus], "split": {"seed": text.coins}}
        | {"grid": {"seeds": list(range(first, first + text.seeds))}, "sweeps": []}
        | {"tokenizer": {"training_mb": 1, "resample": text.resample}}
        | {"controls": {"corpora": []}, "evaluation": {"points": 1}}
    )


def _losses(study: Study, pair: ScoreRequest, seed: int) -> list[list[float]]:
    for item in work.missing(study.store, [Item(pair, seed)]):
        work.make(study.store, item)
    sums = [run["sums"] for run in study.store.read_rows(pair, seed)["runs"]]
    losses = [log_loss_by_block(each["nats"], each["bytes"]).tolist() for each in sums]
    return losses if pair.run.windows.tokenizers.direction == "forward" else losses[::-1]


def _trained(text: Text) -> dict[str, Any]:
    with (
        tempfile.TemporaryDirectory() as folder,
        chdir(folder),
        Path("log").open("w") as log,
        redirect_stderr(log),
    ):
        (cell,) = (study := _study(text)).cells
        losses = [
            [_losses(study, p, seed) for p in cell.pairs(seed).values()] for seed in cell.seeds
        ]
    return text._asdict() | {"file": Path(text.file).name, "losses": losses}


def _summarise(title: str, texts: list[dict[str, Any]]) -> None:
    allowed = stats.binom.ppf(0.95, len(texts), 0.05)
    print(f"\n{title}: {len(texts)} texts, of which a rate of 5% allows {allowed:.0f}.")
    print(f"{'effect':<16}{'not zero':>9}{'by seeds alone':>16}{'mean':>8}{'SD':>7}{'stated':>8}")
    for effect in WEIGHTS:
        tables = [effect_in(np.array(text["losses"]), effect) for text in texts]
        weighed = [weigh({}, table, Statistics()) for table in tables]
        found = sum(each.p_difference <= 0.05 for each in weighed)
        naive = sum(stats.ttest_1samp(table.mean(axis=1), 0).pvalue <= 0.05 for table in tables)
        gaps, errors = (np.array([e.columns[name] for e in weighed]) for name in ("gap_pct", "se"))
        spread = f"{gaps.mean():>+8.3f}{gaps.std(ddof=1):>7.3f}{np.sqrt(np.mean(errors**2)):>8.3f}"
        print(f"{effect:<16}{found:>9}{naive:>16}{spread}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("files", nargs="*", type=Path, help="with none, it sums up the output")
    parser.add_argument("--texts", type=int, default=12, help="for each file")
    parser.add_argument("--seeds", type=int, choices=range(3, 101), default=6, metavar="N")
    parser.add_argument("--one-sample", action="store_true", help="turn `tokenizer.resample` off")
    parser.add_argument("--processes", type=int, default=usable_cores())
    parser.add_argument("--out", type=Path, required=True)
    options = parser.parse_args()
    options.out.touch()
    rows = [json.loads(line) for line in options.out.read_text().splitlines()]
    done = {Text(*(row[name] for name in Text._fields)) for row in rows}
    wanted = [
        Text(str(file.resolve()), coins, options.seeds, not options.one_sample)
        for coins in range(1, options.texts + 1)
        for file in options.files
    ]
    left = [text for text in wanted if text._replace(file=Path(text.file).name) not in done]
    os.environ.update(ALLOCATOR, OMP_NUM_THREADS="1", RAYON_NUM_THREADS="1")
    with multiprocessing.get_context("spawn").Pool(options.processes) as pool:
        for row in pool.imap_unordered(_trained, left):
            rows.append(row)
            with options.out.open("a") as file:
                file.write(json.dumps(row) + "\n")
    groups = defaultdict(list)
    for row in rows:
        samples = "a tokenizer sample for each" if row["resample"] else "one tokenizer sample"
        for name in (row["file"], "All files"):
            groups[f"{name}, {row['seeds']} seeds, {samples}"].append(row)
    for title in sorted(groups):
        _summarise(title, groups[title])


if __name__ == "__main__":
    main()

"""What a whole study will cost, as text, before anything is spent."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator

from reversal_invariance.corpus.settings import DIRECTIONS, MEGABYTE
from reversal_invariance.study.design import Study
from reversal_invariance.study.experiments import Experiments
from reversal_invariance.study.inputs import text_bytes
from reversal_invariance.study.needs import FLOAT_BYTES, needs_of, needs_of_run, vocab_size

_PARQUET_SHARE = 0.55
_REPORT_BYTES = 15 * MEGABYTE
_ROW = "{:<24}{:<12}{:>7}{:>12}{:>10}{:>10}"


def _data_bytes(study: Study, corpus: str, size: float) -> float:
    """Both directions, as text and as the windows of each pairing and context."""
    vocabulary = vocab_size(study, corpus)
    token_width = math.log2(vocabulary) / 4.5 if corpus in study.texts else 1
    kinds = {(cell.pairing, cell.context) for cell in study.seeds if cell.corpus == corpus}
    windows = len(kinds) * size / token_width * (2 if vocabulary <= 2**15 else 4)
    return len(DIRECTIONS) * (_PARQUET_SHARE * size + windows)


def _gigabytes(size: float) -> str:
    return f"{size / 1e9:,.3f} GB"


def plan(study: Study) -> Iterator[str]:
    rows: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    needs = {cell: needs_of(study, cell) for cell in study.seeds}
    for cell, seeds in study.seeds.items():
        row, pair = rows[cell.corpus, cell.size], needs[cell]
        runs = len(seeds) * (len(DIRECTIONS) + (cell in study.null_cells))
        row.update(runs=runs, tokens=runs * pair.tokens // 2, flops=int(runs * pair.flops / 2))
        row["weights"] += len(seeds) * len(DIRECTIONS) * pair.parameters * FLOAT_BYTES
        row["parameters"] = pair.parameters
    experiments, jobs = Experiments(study), list(needs.values())
    for run in experiments.chosen_runs():
        jobs.append(job := needs_of_run(study, experiments, run))
        row = rows[run.task, experiments.size(run)]
        row.update(runs=1, tokens=job.tokens, flops=int(job.flops))
        row["parameters"] = job.parameters
    total = sum(rows.values(), Counter())

    yield _ROW.format("corpus or task", "size", "runs", "parameters", "tokens", "FLOPs")
    for labels, row in [*rows.items(), (("total", ""), total)]:
        parameters = f"{row['parameters']:.3g}" if labels[1] else ""
        amounts = (f"{row[name]:.3g}" for name in ("tokens", "flops"))
        yield _ROW.format(*(f"{label} " for label in labels), row["runs"], parameters, *amounts)

    sizes = {name: text_bytes(source) for name, source in study.sources.items()}
    data = sum(_data_bytes(study, name, size) for name, size in sizes.items() if size)
    yield ""
    yield (
        f"Disk: about {_gigabytes(data + total['weights'] + _REPORT_BYTES)}, with "
        f"{_gigabytes(data)} of text and tokens and {_gigabytes(total['weights'])} of weights."
    )
    if unknown := [name for name, size in sizes.items() if size is None]:
        yield f"That leaves out the text of {', '.join(unknown)}: set `max_mb` to have it counted."
    megabytes, minutes, gpus = (
        max(getattr(job, name) for job in jobs) for name in ("megabytes", "minutes", "gpus")
    )
    checkpoints = 3 * len(DIRECTIONS) * FLOAT_BYTES * max(n.parameters for n in jobs)
    yield f"A pair in training holds up to {_gigabytes(checkpoints)} more, in checkpoints."
    yield f"Training jobs ask for up to {megabytes:,} MB, {minutes:,} minutes and {gpus} GPU(s)."

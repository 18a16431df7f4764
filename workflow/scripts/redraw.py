import json
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from reversal_invariance.config.loading import checked, resolve
from reversal_invariance.errors import StudyError
from reversal_invariance.outputs.publication import PUBLISHED
from reversal_invariance.report.figures.drawing import draw_all
from reversal_invariance.report.figures.register import FIGURES, figures_of
from reversal_invariance.study.command import run
from reversal_invariance.verdicts.register import TABLES


def main(processes: int) -> None:
    """Draw the published study's figures again, from its tables alone."""
    tables = [name for name in TABLES if Path(PUBLISHED.table(name)).exists()]
    if not tables:
        raise StudyError(f"{PUBLISHED.root} holds no tables. Run the target `publish`.")
    config = checked(resolve(json.loads(Path(PUBLISHED.config).read_bytes())))
    figures = [name for name in figures_of(config.topics) if FIGURES[name].needs in (None, *tables)]
    shares = [figures[start::processes] for start in range(processes)]
    with ProcessPoolExecutor(processes, multiprocessing.get_context("spawn")) as pool:
        list(pool.map(partial(draw_all, PUBLISHED, tables), shares))


if __name__ == "__main__":
    run(main)

"""`ask`: a first answer for a corpus, with no config.

Time buys seeds and training together, by the rule in question.py. How much of both follows from
the machine's speed, and is fixed before any model is trained.
"""

import argparse
import bisect
import re
import time
from collections.abc import Callable
from pathlib import Path

import yaml

from reversal_invariance.cli.launching import LOGGER, become_snakemake
from reversal_invariance.cli.options import corpus_entry
from reversal_invariance.cli.question import Question, alpha_of, steps_for
from reversal_invariance.config.as_written import typed
from reversal_invariance.errors import StudyError
from reversal_invariance.models.cards import visible_cards
from reversal_invariance.outputs.description import describe_corpora
from reversal_invariance.report.wording import filled, level
from reversal_invariance.store.files import write_text
from reversal_invariance.study.design import Study
from reversal_invariance.study.forecast import Machine, duration, expected_interval
from reversal_invariance.study.needs import text_bytes
from reversal_invariance.study.work import make, missing, read_for
from reversal_invariance.verdicts.rules import MIN_BLOCKS, MIN_SEEDS

_MINUTES, _MOST_SEEDS = 4, 500
# With less, the models would pass over English text more than four times.
_LEAST_BYTES = 200_000
# One small model leaves a GPU almost idle, and each job takes about half a gigabyte of it.
_JOBS_PER_GPU = 4
_NEEDED = (
    f"An answer needs at least {_LEAST_BYTES:,} bytes of text, or about 35,000 words of English, "
    "in a few dozen documents or more. A few megabytes are better."
)


def _tell(text: str) -> None:
    print(filled(text), flush=True)


def _study(question: Question) -> Study:
    return Study(yaml.safe_load(question.text()))


def _read(study: Study) -> None:
    """Makes the first two values of the study, which read and count its text."""
    try:
        for item in missing(study.store, read_for(study.reversals())):
            make(study.store, item)
    except StudyError as error:
        size = text_bytes(study.config.corpora[0])
        advice = f"\n{_NEEDED}" if size is not None and size < _LEAST_BYTES else ""
        raise StudyError(f"{error}{advice}") from None


def _training_bytes(study: Study) -> int:
    corpus = study.base.corpus(study.config.corpora[0].name)
    manifest = study.store.manifest(corpus)
    if manifest["bytes"] < _LEAST_BYTES:
        raise StudyError(f"There are only {manifest['bytes']:,} bytes of text. {_NEEDED}")
    if (count := manifest["splits"]["test"]["documents"]) < MIN_BLOCKS:
        raise StudyError(
            f"Only {count} document(s) are held out for testing, and an answer needs {MIN_BLOCKS}. "
            "Cut long documents with --max-characters 10000, or give more of them."
        )
    return int(manifest["splits"]["train"]["bytes"])


def _left_in(text: str, question: Question) -> Question | None:
    """What a config asks, if `ask` wrote it for the same text and options."""
    found = re.search(
        r"^  steps: .* (\d+)]\n  seeds: (.*)(?s:.*)# ask number ([1-9]\d*)$", text, re.M
    )
    if not found:
        return None
    left = Question(question.corpus, found[2].count(",") + 1, int(found[1]), int(found[3]))
    return left if left.text() == text else None


def _asked_before(file: Path, copy: Path, question: Question) -> Question | None:
    """Its gaps may have been seen, even if its config is gone. No other is overwritten."""
    texts = {f: f.read_text(encoding="utf-8", errors="replace") for f in (copy, file) if f.exists()}
    left = {place: _left_in(text, question) for place, text in texts.items()}
    if file in left and not left[file]:
        raise StudyError(
            f"{file} exists, and is for another text or other options, or was edited. Choose "
            f"another --name. To run that file itself: reversal-invariance --cores all "
            f"--configfile {file}"
        )
    return max(filter(None, left.values()), key=lambda each: each.number, default=None)


def _times_asked(copy: Path) -> int:
    """Under this name, with any options: another spelling of them would find the same runs."""
    text = copy.read_text(encoding="utf-8", errors="replace") if copy.exists() else ""
    return max(map(int, re.findall(r"# ask number (\d+)$", text, re.M)), default=0)


def _most_within(seconds: float, sized: Callable[[int], Question], machine: Machine) -> int:
    """Seeds, each with the training that goes with their number."""

    def takes(seeds: int) -> float:
        return machine.seconds_for(_study(sized(seeds)))

    bound = 2 * MIN_SEEDS
    while bound < _MOST_SEEDS and takes(bound) <= seconds:
        bound *= 2
    more = range(MIN_SEEDS + 1, min(bound, _MOST_SEEDS) + 1)
    return MIN_SEEDS + bisect.bisect_right(more, seconds, key=takes)


def _announce(question: Question, study: Study, machine: Machine, file: Path) -> None:
    (shorter, longer), alpha = question.budgets, alpha_of(question.number)
    _tell(
        f"The study has {question.seeds} seeds of four models each, measured after {shorter:,} and "
        f"{longer:,} steps. It will take about {duration(machine.seconds_for(study))} more on "
        f"{machine.description}. {expected_interval(question.seeds, alpha)} Its config is {file}."
    )
    _tell(
        f"This is ask number {question.number}, with {level(alpha)} intervals. Each ask for more "
        "seeds keeps the runs and is stricter, so that together they name a false direction at "
        "most 5% of the time."
    )
    print()


def ask(options: argparse.Namespace) -> None:
    started = time.monotonic()
    question = Question(typed({"corpora": [corpus_entry(options)]})["corpora"][0])
    read = _study(question)
    file, copy = Path(f"{question.study}.yaml"), Path(read.paths.root, "asked.yaml")
    earlier = _asked_before(file, copy, question)
    _tell(f"Reading {(name := question.corpus['name'])}.")
    _read(read)
    print(*describe_corpora(read), "", sep="\n")
    train_bytes = _training_bytes(read)
    times = max(_times_asked(copy), earlier.number if earlier else 0)

    def sized(seeds: int) -> Question:
        if earlier and seeds <= earlier.seeds:
            return earlier
        return Question(question.corpus, seeds, steps_for(seeds, train_bytes), times + 1)

    machine = Machine(read, options.cores, _JOBS_PER_GPU * len(visible_cards()))
    seeds = MIN_SEEDS
    if options.minutes or not earlier:
        left = 60 * (options.minutes or _MINUTES) - (time.monotonic() - started)
        seeds = _most_within(left, sized, machine)
    write_text(file, (chosen := sized(seeds)).text())
    study = _study(chosen)
    if study.base.corpus(name).key != read.base.corpus(name).key:
        file.unlink()
        raise StudyError(f"{file} would be read as text. Run this from outside the text's folder.")
    write_text(copy, chosen.text())
    if chosen is earlier and options.minutes:
        _tell("Those minutes are too few for another seed, so the study stays as it is.")
    _announce(chosen, study, machine, file)
    shared = ["--resources", f"gpu={machine.gpu_jobs}"] if machine.gpu_jobs else []
    become_snakemake(LOGGER, *shared, "--cores", str(options.cores), "--configfile", str(file))

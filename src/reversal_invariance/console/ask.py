"""`ask`: a first answer for a corpus, with no config.

The model and its budget are always the same, so time buys seeds and nothing else. Their number
follows from the machine's speed, and is fixed before any pair is trained.
"""

import argparse
import bisect
import itertools
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

from reversal_invariance.analysis.gaps import MIN_SEEDS
from reversal_invariance.console.launching import become_snakemake, snakemake
from reversal_invariance.console.options import corpus_entry
from reversal_invariance.console.question import Question
from reversal_invariance.corpus.documents import read_documents
from reversal_invariance.corpus.surrogates import can_shuffle
from reversal_invariance.errors import StudyError
from reversal_invariance.report.wording import filled
from reversal_invariance.storage import read_record, write_text
from reversal_invariance.store.requests import DOCUMENTS, MANIFEST
from reversal_invariance.study.as_written import typed
from reversal_invariance.study.description import describe_corpora
from reversal_invariance.study.design import Study
from reversal_invariance.study.forecast import Machine, duration, expected_interval
from reversal_invariance.study.needs import text_bytes

_MINUTES, _MOST_SEEDS = 4, 1000
# With less, the models would pass over English text more than four times.
_LEAST_BYTES = 200_000
# With fewer, hardly a token holds a space, and its side changes nothing.
_LEAST_SPACES = 0.02
_NEEDED = (
    f"An answer needs at least {_LEAST_BYTES:,} bytes of text, or about 35,000 words of English, "
    "in a few dozen documents or more. A few megabytes are better."
)


def _tell(text: str) -> None:
    print(filled(text), flush=True)


def _study(question: Question) -> Study:
    return Study(yaml.safe_load(question.text()))


def _read(question: Question, study: Study) -> None:
    """Runs the first two jobs of the study, which read and count its text."""
    (entry,) = study.reversals()
    with tempfile.TemporaryDirectory() as folder:
        (config := Path(folder, "ask.yaml")).write_text(question.text(), encoding="utf-8")
        target = study.store.rows(entry.request)
        command = snakemake(target, "--cores", "1", "--configfile", str(config))
        done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        size = text_bytes(study.config.corpora[0])
        advice = f"\n{_NEEDED}" if size is not None and size < _LEAST_BYTES else ""
        cause = re.search(r"^Error.*?(?=^That was in|\Z)", done.stderr, re.M | re.S)
        sys.exit(f"{(cause[0] if cause else done.stderr).strip()}{advice}")


def _with_checks(question: Question, study: Study) -> Question:
    """The other segmentation and the surrogate, where the text has the spaces for them."""
    corpus = study.base.corpus(question.corpus["name"])
    if (size := read_record(study.store.file(corpus, MANIFEST))["bytes"]) < _LEAST_BYTES:
        raise StudyError(f"There are only {size:,} bytes of text. {_NEEDED}")
    documents, spaces, characters = study.store.file(corpus, DOCUMENTS), 0, 0
    for document in read_documents(documents):
        spaces += document.text.count(" ")
        characters += len(document.text)
    moves_spaces = spaces / characters >= _LEAST_SPACES
    shuffles_words = can_shuffle(documents, "words")
    if not moves_spaces:
        _tell("This text has too few spaces for their side to matter, so that is not tried.")
    if not shuffles_words:
        _tell("Too little of this text lies in words between spaces, so they are not shuffled.")
    return question._replace(moves_spaces=moves_spaces, shuffles_words=shuffles_words)


def _earlier_seeds(file: Path, question: Question) -> int:
    """Those of a config that `ask` left for the same question. Any other is not overwritten."""
    if not file.exists():
        return 0
    text = file.read_text(encoding="utf-8", errors="replace")
    seeds = re.search(r"^  seeds: (.*)", text, re.M)
    count = seeds[1].count(",") + 1 if seeds else 0
    for checks in itertools.product((False, True), repeat=2):
        if text == Question(question.corpus, count, *checks).text():
            return count
    raise StudyError(
        f"{file} exists, and is for another text or other options, or was edited. Choose another "
        f"--name. To run that file itself: reversal-invariance --cores all --configfile {file}"
    )


def _trained_seeds(study: Study) -> int:
    """Their gaps may have been seen, even if the config is gone."""
    receipts = (Path(study.store.receipt(study.cells[0].run, seed)) for seed in itertools.count())
    return sum(1 for _ in itertools.takewhile(Path.exists, receipts))


def _seeds_within(seconds: float, question: Question, machine: Machine) -> int:
    def takes(seeds: int) -> float:
        return machine.seconds_for(_study(question._replace(seeds=seeds)))

    bound = 2 * MIN_SEEDS
    while bound < _MOST_SEEDS and takes(bound) <= seconds:
        bound *= 2
    more = range(MIN_SEEDS + 1, min(bound, _MOST_SEEDS) + 1)
    return MIN_SEEDS + bisect.bisect_right(more, seconds, key=takes)


def ask(options: argparse.Namespace) -> None:
    started = time.monotonic()
    question = Question(typed({"corpora": [corpus_entry(options)]})["corpora"][0])
    study = _study(question)
    file = Path(f"{question.study}.yaml")
    earlier = _earlier_seeds(file, question)
    _tell(f"Reading {(name := question.corpus['name'])}.")
    _read(question, study)
    print(*describe_corpora(study), "", sep="\n")
    question = _with_checks(question, study)
    earlier = earlier or _trained_seeds(study)
    machine = Machine(_study(question), options.cores)
    seeds = max(earlier, MIN_SEEDS)
    if options.minutes or not earlier:
        left = 60 * (options.minutes or _MINUTES) - (time.monotonic() - started)
        seeds = max(earlier, _seeds_within(left, question, machine))
    question = question._replace(seeds=seeds)
    write_text(file, question.text())
    read, study = study, _study(question)
    if study.base.corpus(name).key != read.base.corpus(name).key:
        file.unlink()
        raise StudyError(f"{file} would be read as text. Run this from outside the text's folder.")
    _tell(
        f"The study has {seeds} pairs of models in each of {len(study.cells)} setting(s). It will "
        f"take about {duration(machine.seconds_for(study))} more on {machine.cores} core(s). "
        f"{expected_interval(seeds, study.config.statistics.alpha)} Its config is {file}."
    )
    if 0 < earlier < seeds:
        _tell(
            f"Its {earlier} earlier seeds are kept. Adding seeds until a verdict appears makes a "
            "false one likelier, so settle on this number now."
        )
    print()
    become_snakemake("--cores", str(options.cores), "--configfile", str(file))

"""The command line of `ask`. Each key of a corpus is an option."""

import argparse
import math
import os
import re
from dataclasses import fields
from pathlib import Path

from reversal_invariance.config_files import Unquoted
from reversal_invariance.corpus.settings import Source
from reversal_invariance.settings import setting_of
from reversal_invariance.storage import Record

_NO_OPTIONS = ("name", "path", "synthetic", "surrogate")
_LISTS = {"columns": "NAME", "splits": "SPLIT=PLACE"}
_KEYS = [field.name for field in fields(Source) if field.name not in _NO_OPTIONS]
_MOST_MINUTES, _LONGEST_NAME = 1440, 50
# The models read under 1 MB, so more would only take longer to prepare.
_MAX_MB = 20


def _minutes(text: str) -> float:
    minutes = float(text) if re.fullmatch(r"\d*\.?\d+", text) else math.nan
    if not 0 < minutes <= _MOST_MINUTES:
        raise argparse.ArgumentTypeError(f"it must be a number above 0, up to {_MOST_MINUTES}")
    return minutes


def _cores(text: str) -> int:
    if text == "all":
        usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
        return len(usable) if usable else os.cpu_count() or 1
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError("it must be `all`, or a whole number above 0")
    return int(text)


def _meaning(key: str) -> str:
    setting = setting_of(Source(""), key)
    assert setting
    return re.sub(r"\[(.*?)\]\(.*?\)", r"\1", setting.meaning).replace("%", "%%")


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "reversal-invariance ask",
        usage="%(prog)s PATH [OPTION ...]",
        description="Is this text harder to learn backwards? Trains a few small pairs of models.",
        allow_abbrev=False,
    )
    parser.add_argument("path", nargs="?", metavar="PATH", help="a file, folder or glob")
    parser.add_argument(
        "--minutes", type=_minutes, help="time to spend, 4 by default: more narrows the interval"
    )
    parser.add_argument("--cores", type=_cores, default="all", help="how many to use")
    parser.add_argument("--name", help="of the corpus, its config and its results")
    keys = parser.add_argument_group("the corpus", f"By default the first {_MAX_MB} MB are read.")
    for key in _KEYS:
        shape: Record = (
            {"nargs": "+", "metavar": _LISTS[key]} if key in _LISTS else {"metavar": "X"}
        )
        keys.add_argument(f"--{key.replace('_', '-')}", help=_meaning(key), **shape)
    options = parser.parse_args(arguments)
    if not (options.path or options.dataset or options.package or options.splits):
        parser.error("give a PATH, or --dataset, --splits or --package")
    if not all("=" in split for split in options.splits or ()):
        parser.error("--splits takes pairs such as train=a.txt test=b.txt")
    return options


def _name_of(place: str) -> str:
    """From the last part of a path that has letters and is no pattern."""
    stems = (part.partition(".")[0] for part in Path(place).absolute().parts if "*" not in part)
    last = [stem for stem in stems if stem][-1]
    return re.sub(r"[^A-Za-z0-9]+", "-", last).strip("-")[:_LONGEST_NAME] or "text"


def corpus_entry(options: argparse.Namespace) -> Record:
    """As a config would have it, with each value's type still open."""
    given = {key: getattr(options, key) for key in ("path", *_KEYS)}
    entry: Record = {
        key: Unquoted(value) if isinstance(value, str) else value
        for key, value in given.items()
        if value is not None
    }
    if options.splits:
        entry["splits"] = dict(split.split("=", 1) for split in options.splits)
    place = options.path or options.dataset or options.package or entry["splits"].get("train", "")
    return (
        {"name": options.name or _name_of(place)} | entry | {"max_mb": entry.get("max_mb", _MAX_MB)}
    )

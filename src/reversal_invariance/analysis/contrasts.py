"""The difference between the gaps of two cells that differ in one setting, paired by seed."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, pairwise
from statistics import fmean

import polars as pl

from reversal_invariance.analysis.cells import keys_of, value_text
from reversal_invariance.analysis.gaps import DIRECTION_VERDICTS, judge, paired_gaps
from reversal_invariance.analysis.settings import Statistics
from reversal_invariance.analysis.tables import table_of
from reversal_invariance.columns import is_axis
from reversal_invariance.storage import Record
from reversal_invariance.tokenization.settings import PAIRINGS_OF_REVERSAL

# Past this, a value is set against the next one only, or the table would grow with the square.
_MOST_VALUES_CROSSED = 12
_VERDICTS = dict(zip(DIRECTION_VERDICTS, ("higher", "lower"), strict=True))
_OF_LEARNING = ("vocab_size", "tokenizer.training_mb")
_FOLLOWERS = {
    "corpus": ("corpora.",),
    "reversal": ("pairing",),
    "segmentation": _OF_LEARNING,
    "tokenizer.pretrained": (*_OF_LEARNING, "segmentation"),
    "tokenizer.path": (*_OF_LEARNING, "segmentation"),
    "training.batch_tokens": ("training.batch_size",),
}

# A cell's settings, with `gaps` by seed.
_Cell = Record


def _groups(cells: list[_Cell], keys: list[str]) -> list[list[_Cell]]:
    groups = defaultdict(list)
    for cell in cells:
        groups[tuple(cell[key] for key in keys)].append(cell)
    return list(groups.values())


def _follows(key: str, setting: str) -> bool:
    """Whether `setting` can decide that `key` does not apply, or which pairing there is."""
    if setting == "size" or (setting.startswith("sizes.") and setting.endswith(".family")):
        return key == "positions" or key.startswith("sizes.")
    return key.startswith(_FOLLOWERS.get(setting, ()))


def _agree(one: _Cell, other: _Cell, key: str) -> bool:
    if key == "pairing" and one["reversal"] != other["reversal"]:
        # Each unit of reversal has a pairing of its own to train with.
        defaults = (PAIRINGS_OF_REVERSAL[c["reversal"]][-1] == c[key] for c in (one, other))
        return one[key] == other[key] or all(defaults)
    return one[key] == other[key] or None in (one[key], other[key])


def _pairs(cells: list[_Cell], keys: list[str], setting: str) -> Iterator[tuple[_Cell, _Cell]]:
    """The cells that differ in `setting`, and agree in the rest wherever it applies to both."""
    loose = [key for key in keys if key != setting and _follows(key, setting)]
    for group in _groups(cells, [key for key in keys if key not in (setting, *loose)]):
        values = _groups(group, [setting])
        is_few = len(values) <= _MOST_VALUES_CROSSED
        for ones, others in combinations(values, 2) if is_few else pairwise(values):
            for one in ones:
                alike = (o for o in others if all(_agree(one, o, key) for key in loose))
                yield from ((one, other) for other in alike)


def _corpus_pairs(
    cells: list[_Cell], keys: list[str], corpora: pl.DataFrame
) -> Iterator[tuple[str, _Cell, _Cell]]:
    """A surrogate is set against its original alone, and a text against the other texts."""
    originals = dict(corpora.drop_nulls("surrogate_of")["corpus", "surrogate_of"].rows())
    texts = set(corpora.filter(pl.col("synthetic").is_null())["corpus"]) - set(originals)
    for surrogate, original in originals.items():
        both = [cell for name in (original, surrogate) for cell in cells if cell["corpus"] == name]
        yield from (("surrogate", *pair) for pair in _pairs(both, keys, "corpus"))
    of_texts = [cell for cell in cells if cell["corpus"] in texts]
    yield from (("corpus", *pair) for pair in _pairs(of_texts, keys, "corpus"))


def compared(runs: pl.DataFrame, corpora: pl.DataFrame) -> Iterator[tuple[str, str, _Cell, _Cell]]:
    """For each row of the table: the name of what differs, its column, and the two cells."""
    gaps = paired_gaps(runs)
    cells = gaps.group_by(keys_of(gaps), maintain_order=True).agg("seed", "gap_pct").to_dicts()
    for cell in cells:
        cell["gaps"] = dict(zip(cell.pop("seed"), cell.pop("gap_pct"), strict=True))
    # A corpus's own unit of reversal is in the column `reversal` too.
    keys = [key for key in keys_of(gaps) if not (is_axis(key) and key.endswith(".reversal"))]
    for key in keys:
        if key == "corpus":
            found = _corpus_pairs(cells, keys, corpora)
        else:
            found = ((key, *pair) for pair in _pairs(cells, keys, key))
        for setting, one, other in found:
            if not one["gaps"].keys().isdisjoint(other["gaps"]):
                yield setting, key, one, other


def contrast_table(
    runs: pl.DataFrame, corpora: pl.DataFrame, statistics: Statistics
) -> pl.DataFrame:
    """Judged as gaps are, with Holm's correction over all the contrasts of the study."""
    rows, differences = [], []
    for setting, key, one, other in compared(runs, corpora):
        both = [(one["gaps"][s], other["gaps"][s]) for s in one["gaps"] if s in other["gaps"]]
        row = {name: other[name] if one[name] is None else one[name] for name in one}
        row |= {key: one[key], "setting": setting}
        row |= {"from": value_text(one[key]), "to": value_text(other[key])}
        if finished := [pair for pair in both if None not in pair]:
            row["from_gap_pct"], row["to_gap_pct"] = map(fmean, zip(*finished, strict=True))
        rows.append(row)
        differences.append([None if None in pair else pair[1] - pair[0] for pair in both])
    for row, judged in zip(rows, judge(differences, statistics) if rows else [], strict=True):
        verdict = _VERDICTS.get(judged["verdict"], judged["verdict"])
        row |= judged | {"difference_pct": judged["gap_pct"], "verdict": verdict}
    return table_of("contrasts", rows)

"""The figure of a whole study, and the labels of a study with many axes."""

import numpy as np
import polars as pl
import pytest
import yaml

import jobs
from reversal_invariance.report.figures.drawing import draw
from reversal_invariance.study.design import Study
from reversal_invariance.verdicts.cells import (
    first_cell_of_each_corpus,
    keys_of,
    labels_of,
    usual_note,
    usual_values,
)
from reversal_invariance.verdicts.contrasts import contrast_table
from reversal_invariance.verdicts.gaps import gap_table
from reversal_invariance.verdicts.power import detectable_gap
from reversal_invariance.verdicts.settings import Statistics
from reversal_invariance.verdicts.tables import on_text, table_of
from samples import ROOT, corpora_of, runs_of, tables_with

BUILT = {"space-before": -1, "space-after": 2}


def tables_of(study):
    """With the gaps of `BUILT`, and none under another segmentation."""
    means = [[BUILT.get(cell.labels["segmentation"], 0)] for cell in study.cells]
    gaps = means + np.random.default_rng(0).normal(0, 0.1, (len(means), 8))
    runs, corpora = runs_of([cell.labels for cell in study.cells], gaps), corpora_of(study)
    runs = runs.with_columns(parameters=pl.when(size="medium").then(917_760))
    asked = study.config.compared_corpora
    found = {"runs": runs, "corpora": corpora, "gaps": gap_table(runs, Statistics())}
    return tables_with() | found | {"contrasts": contrast_table(runs, corpora, Statistics(), asked)}


@pytest.fixture(scope="module")
def tables():
    return tables_of(Study(yaml.safe_load((ROOT / "config/map.yaml").read_text())))


def test_the_map_draws_each_cell_once_in_its_row_and_fills_those_with_a_direction(tables):
    plot, gaps = draw("map", tables), on_text(tables, "gaps")
    axes = {ax.get_label(): ax for ax in plot.figure.axes}
    drawn = {}
    for ax in (axes["corpus"], axes["setting"]):
        rows = [tick.get_text() for tick in ax.get_yticklabels()]
        for point in (line for line in ax.lines if len(line.get_xdata()) == 1):
            ((gap, y),) = point.get_xydata()
            drawn[gap] = rows[round(y)], point.get_markerfacecolor() != "white"
    assert sorted(drawn) == sorted(gaps["gap_pct"]) == sorted(plot.numbers["gap_pct"])
    for wanted, row, is_filled in [
        ({"corpus": "arabic", "segmentation": "space-after"}, "arabic", True),
        ({"segmentation": "characters"}, "sotu", False),
        ({"size": "lstm", "segmentation": "space-before"}, "family lstm", True),
        ({"size": "medium", "segmentation": "space-before"}, "size medium (0.92 M weights)", True),
        ({"positions": "alibi"}, "recipe modern, positions: alibi", True),
        ({"steps": 6000, "segmentation": "space-after"}, "6,000 steps", True),
    ]:
        assert drawn[gaps.filter(**wanted)["gap_pct"].item()] == (row, is_filled)


def test_characters_join_the_other_segmentations_though_they_ask_for_no_vocabulary(tables):
    axes = draw("gap-by-setting", tables).figure.axes
    ticks = [ax.get_xticklabels() for ax in axes if ax.get_xlabel() == "segmentation"]
    assert [tick.get_text() for tick in ticks[0]] == [*BUILT, "space-alone", "characters"]


def test_a_share_of_unstable_tokens_too_small_to_see_is_printed():
    shares = {"all": [0.75, 0.25], "few": [0.001, 0.001], "one": [1e-6, 0], "none": [0, 0]}
    rows = [
        {"corpus": corpus, "pairing": "standard", "cause": cause, "share": share}
        for corpus, pair in shares.items()
        for cause, share in zip(("pre-tokenizer", "merge order"), pair, strict=True)
    ]
    (ax,) = draw("tokenizer-violations", {"violations": table_of("violations", rows)}).figure.axes
    assert [text.get_text() for text in ax.texts] == ["100", "0.2", "<0.1", "0"]


def test_a_study_of_segmentations_alone_gets_a_map_without_settings():
    study = jobs.tiny(grid={"segmentations": ["characters", *BUILT]})
    assert "map" in study.figures and "map" not in jobs.tiny().figures
    assert [ax.get_label() for ax in draw("map", tables_of(study)).figure.axes] == [
        "corpus",
        "span",
    ]


def test_the_map_has_every_contrast_that_its_page_relies_on(tables):
    contrasts = tables["contrasts"]
    assert len(contrasts.filter(setting="surrogate")) == 4
    assert len(contrasts.filter(pl.col("from") == "gpt2", setting="size", to="small")) == 1
    sides = contrasts.filter(pl.col("from") == "space-before", to="space-after")
    assert len(sides) == len(tables["gaps"].filter(segmentation="space-after"))
    assert set(sides["verdict"]) == {"higher"}
    drawn = draw("contrasts", tables).numbers
    assert len(drawn) < 120 and set(drawn["setting"]) == set(contrasts["setting"])
    assert f"there are {len(contrasts)}" in (ROOT / "docs/map.md").read_text()


@pytest.mark.parametrize("seeds", [12, 8])
def test_the_page_gives_the_power_of_those_seeds(tables, seeds):
    ranges = (
        " to ".join(
            f"{detectable_gap(sd * wider / seeds**0.5, seeds - 1, 0.05 / tests):.2f}"
            for sd in (0.14, 0.28)
        )
        for wider, tests in ((1, len(tables["gaps"])), (2**0.5, len(tables["contrasts"])))
    )
    assert f"| {seeds} | {' | '.join(ranges)} |" in (ROOT / "docs/map.md").read_text()


def test_long_labels_leave_out_the_usual_values_and_stay_apart(tables):
    gaps = on_text(tables, "gaps")
    labels = labels_of(gaps, usual=(usual := usual_values(gaps)))
    assert labels.n_unique() == len(gaps)
    assert labels[0] == "sotu, space-before" and "sotu, context 16, space-after" in labels
    assert "exact, small, rotary, context 64, 500 steps" in usual_note(usual)
    assert all("tiny" in label for label in labels_of(gaps.filter(size="tiny"), usual=usual))
    assert not usual_values(gaps.filter(size="small", steps=500, context=64, vocab_size=512))


def test_the_first_cell_of_each_corpus_keeps_all_its_rows():
    cells = [("a", None), ("b", 2), ("a", 1), ("a", None), ("b", 1)]
    rows = [{"corpus": c, "vocab_size": v, "start": i} for i, (c, v) in enumerate(cells)]
    assert first_cell_of_each_corpus(table_of("passage", rows))["start"].to_list() == [0, 1, 3]
    assert first_cell_of_each_corpus(table_of("passage", [])).is_empty()


def test_a_value_that_is_not_set_is_told_from_the_usual_one():
    first = {"corpus": "a", "pairing": "exact", "size": "s", "context": 8, "steps": 1, "x.y": "z"}
    changes = [{}, {"pairing": "p"}, {"size": "t"}, {"context": 9}, {"steps": 2}, {"x.y": None}]
    cells = table_of("gaps", [first | change for change in changes])
    assert "x.y" in keys_of(cells) and usual_values(cells)
    assert labels_of(cells, usual=usual_values(cells)).n_unique() == len(cells)

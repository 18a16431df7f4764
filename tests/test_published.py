"""The committed study, and what the manual says of it."""

import json
import re

import numpy as np
import polars as pl
import pytest
import yaml
from scipy import stats

from reversal_invariance import Results
from reversal_invariance.config.loading import resolve
from reversal_invariance.study.design import Study
from reversal_invariance.verdicts.cells import identity_of, join_cells, keys_of
from reversal_invariance.verdicts.claims.register import CLAIMS, claim_table
from reversal_invariance.verdicts.rules import DIRECTION_VERDICTS, SIGN_VERDICTS
from reversal_invariance.verdicts.tables import on_text
from samples import ROOT

PUBLISHED = ROOT / "results/published"
FINDINGS = (ROOT / "docs/findings.md").read_text().replace("−", "-")
BASE = {"corpus": "sotu", "pairing": "exact", "positions": "rotary", "context": 64}
SIDES = ("space-before", "space-after")


@pytest.fixture(scope="module")
def tables():
    return Results(PUBLISHED).tables


@pytest.fixture(scope="module")
def config():
    return resolve(json.loads((PUBLISHED / "config.json").read_text()))


def gaps_by_seed(runs):
    forward, backward = (
        runs.filter(direction=direction).sort("seed")["bits_per_byte"].to_numpy()
        for direction in ("forward", "reversed")
    )
    return 100 * np.log(backward / forward)


def written(value, low, high, is_shown=False):
    """As the findings give an estimate: in bold if it is shown to differ from zero."""
    mark = "**" if is_shown else ""
    return f"{mark}{value:+.2f}{mark} ({low:+.2f} to {high:+.2f})"


def estimates(table, column):
    return table.select(column, "ci_low", "ci_high", pl.col("p_difference") <= 0.05).rows()


def side_effects(tables, size, steps):
    runs = tables["runs"].filter(pl.col("seed") < 3008, vocab_size=512, **BASE)
    before, after = (
        gaps_by_seed(runs.filter(size=size, steps=steps, segmentation=side)) for side in SIDES
    )
    return after - before


def planned_tests(tables):
    """The two of docs/map.md, each as the cells of its row in the findings."""
    for ends in [(("small", 500), ("small", 6000)), (("tiny", 500), ("medium", 500))]:
        first, last = (side_effects(tables, *end) for end in ends)
        test = stats.ttest_rel(last, first)
        change = written((last - first).mean(), *test.confidence_interval(0.975))
        yield f"{first.mean():.2f} to {last.mean():.2f}", change, f"{test.pvalue:.0e}"


def test_it_is_the_whole_map_in_under_ten_megabytes(tables, config):
    assert config == resolve(yaml.safe_load((ROOT / "config/map.yaml").read_text()))
    keys = keys_of(tables["gaps"])
    planned = {identity_of(cell.labels, keys): len(cell.seeds) for cell in Study(config).cells}
    assert {identity_of(row, keys): row["seeds"] for row in tables["gaps"].to_dicts()} == planned
    assert sum(file.stat().st_size for file in PUBLISHED.rglob("*.*")) < 10e6


def test_every_claim_has_the_verdict_that_its_tables_give(tables, config):
    claims = tables["claims"]
    assert claims["claim"].to_list() == [claim.name for claim in CLAIMS]
    assert "not run" not in claims["verdict"]
    assert claim_table(tables, Study(config).config.statistics)["verdict"].equals(claims["verdict"])


def test_the_gaps_follow_from_the_runs_by_scipy(tables):
    for cell in tables["gaps"].iter_slices(1):
        gaps = gaps_by_seed(join_cells(tables["runs"], cell, how="semi"))
        se = np.hypot(stats.sem(gaps), cell["text_se_pct"].item())
        df = min(len(gaps), cell["blocks"].item()) - 1
        expected = gaps.mean(), *stats.t.interval(0.95, df, gaps.mean(), se)
        assert cell["gap_pct", "ci_low", "ci_high"].row(0) == pytest.approx(expected)


def test_the_findings_give_the_published_verdicts(tables):
    stated = re.findall(r"^\| `([\w-]+)` \| (holds|fails|inconclusive) \|", FINDINGS, re.M)
    assert stated == tables["claims"]["claim", "verdict"].rows()


def test_the_findings_give_every_gap_on_text(tables):
    rows = estimates(on_text(tables, "gaps"), "gap_pct")
    assert len(rows) == 56
    assert [row for row in rows if f"| {written(*row)}" not in FINDINGS] == []


def test_the_findings_give_the_two_planned_tests(tables):
    for row in planned_tests(tables):
        assert f"| {' | '.join(row)} |" in FINDINGS


def test_every_gap_or_contrast_in_the_findings_is_a_published_one(tables):
    rows = estimates(tables["contrasts"], "difference_pct")
    rows += estimates(tables["gaps"], "gap_pct") + estimates(tables["spans"], "gap_pct")
    rows += tables["null"]["gap_pct", "ci_low", "ci_high"].rows()
    known = {written(*row) for row in rows}
    known |= {change for _, change, _ in planned_tests(tables)}
    stated = set(re.findall(r"\**[+-]\d+\.\d\d\** \([^)]+ to [^)]+\)", FINDINGS))
    assert len(stated) > 56 and stated <= known


def test_the_findings_name_the_corpora_whose_sign_follows_the_space(tables):
    base = on_text(tables, "gaps").filter(
        pairing="exact", size="small", context=64, steps=500, vocab_size=512
    )
    verdicts = base.pivot("segmentation", index="corpus", values="verdict")
    before, after = map(pl.col, SIDES)
    follows = verdicts.filter(before == "lower", after == "higher")
    assert set(verdicts["corpus"]) - set(follows["corpus"]) == {"tagalog", "dna"}
    assert verdicts.filter(before == after, before.is_in(SIGN_VERDICTS)).is_empty()


def test_the_findings_say_what_the_n_gram_model_shows_and_name_no_direction(tables):
    effects = on_text(tables, "effects")
    assert not effects["verdict"].is_in(DIRECTION_VERDICTS).any()
    assert set(effects.filter(learner="counts", pairing="exact")["verdict"]) == {"equivalent"}
    models, counts = effects.filter(pairing="standard")["gap_pct"]
    assert f"the gap is {models:+.2f}%, and the n-gram model's is {counts:+.2f}%" in FINDINGS

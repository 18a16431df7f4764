"""Error rates, by simulating studies whose truth is known."""

import runpy

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import TTestPower
from statsmodels.stats.weightstats import DescrStatsW

from reversal_invariance.measurement.intervals import Estimate
from reversal_invariance.measurement.losses import likelihood_ratio, window_gaps
from reversal_invariance.verdicts.gaps import band_table
from reversal_invariance.verdicts.power import detectable_gap, seeds_for_margin
from reversal_invariance.verdicts.rules import holm, verdicts, weigh
from reversal_invariance.verdicts.settings import Statistics
from reversal_invariance.verdicts.tables import table_of
from reversal_invariance.windows.files import BLOCKS
from samples import ROOT, judge

SETTINGS = Statistics(margin_pct=0.25, alpha=0.05)
STUDIES = 1000
# 5%, and three standard errors of the simulation.
LIMIT = 0.05 + 3 * (0.05 * 0.95 / STUDIES) ** 0.5


def share_of_studies(wanted, gap, sd, cells, seeds):
    studies = np.random.default_rng(0).normal(gap, sd, (STUDIES, cells, seeds)).tolist()
    return np.mean([any(r["verdict"] in wanted for r in judge(s, SETTINGS)) for s in studies])


@pytest.mark.parametrize("cells, seeds", [(1, 3), (6, 3), (3, 8)])
def test_no_true_gap_is_seldom_declared_a_difference(cells, seeds):
    assert share_of_studies({"forward easier", "reversed easier"}, 0, 1, cells, seeds) <= LIMIT


@pytest.mark.parametrize("gap, cells, seeds", [(0.25, 1, 3), (-0.25, 6, 3), (0.25, 3, 8)])
def test_a_gap_at_the_margin_is_seldom_declared_equivalent(gap, cells, seeds):
    assert share_of_studies({"equivalent"}, gap, 0.05, cells, seeds) <= LIMIT


def test_control_uncorrected_tests_would_break_the_limit():
    studies = np.random.default_rng(0).normal(0, 1, (STUDIES, 6, 3))
    assert (stats.ttest_1samp(studies, 0, axis=2).pvalue < 0.05).any(axis=1).mean() > 0.2


@pytest.mark.parametrize(
    "design, effect",
    [("3 seeds", "direction"), ("100 seeds", "tokenizer"), ("five asks", "direction")],
)
def test_a_crossed_study_seldom_shows_an_effect_that_is_not_there(design, effect):
    """The control is a test over seeds alone. It errs more, the more seeds or looks it has."""
    benchmark, studies = runpy.run_path(str(ROOT / "benchmarks/error_rates.py")), 300
    ours, seeds_alone = benchmark["error_rates"](benchmark["DESIGNS"][design], effect, studies)
    limit = 0.05 + 2 * (0.05 * 0.95 / studies) ** 0.5
    assert ours <= limit and (seeds_alone > 2 * limit or design == "3 seeds")


def test_the_luck_of_the_test_text_seldom_makes_a_gap_at_the_margin_equivalent():
    generator = np.random.default_rng(0)
    tables = 0.25 + generator.normal(0, 0.05, (STUDIES, 12, 1))
    tables = tables + generator.normal(0, 0.2, (STUDIES, 1, BLOCKS))
    rows = (verdicts([weigh({}, table, SETTINGS)], 0.05)[0] for table in tables)
    assert 0.02 < np.mean([row["verdict"] == "equivalent" for row in rows]) <= LIMIT
    seeds_alone = stats.ttest_1samp(tables.mean(axis=2), 0.25, axis=1, alternative="less")
    assert (seeds_alone.pvalue < 0.05).mean() > 0.2


def test_holms_correction_is_that_of_statsmodels():
    p_values = [0.04, 0.001, 0.5, 0.011, 0.01, 0.01, 1]
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


def test_the_equivalence_test_is_that_of_statsmodels():
    gaps = [0.1, -0.05, 0.2, 0.12]
    expected = DescrStatsW(np.array(gaps)).ttost_mean(-0.25, 0.25)[0]
    assert judge([gaps], SETTINGS)[0]["p_equivalence"] == pytest.approx(expected)


def test_a_difference_of_estimates_is_welchs_test():
    first, second = [1.0, 2.0, 4.0], [0.1, 0.5, 0.2, 0.9]
    difference = Estimate.of_mean(first).minus(Estimate.of_mean(second))
    expected = stats.ttest_ind(first, second, equal_var=False, alternative="greater")
    assert difference.p_above(0) == pytest.approx(expected.pvalue)


@pytest.mark.parametrize("seeds, alpha", [(3, 0.05), (8, 0.005)])
def test_the_detectable_gap_has_the_power_that_statsmodels_gives(seeds, alpha):
    effect = detectable_gap(0.3 / seeds**0.5, seeds - 1, alpha) / 0.3
    assert TTestPower().power(effect, seeds, alpha) == pytest.approx(0.8, abs=0.002)


def test_the_seeds_needed_are_enough_and_fewer_are_not():
    seeds = seeds_for_margin(0.2, Estimate(0, 0, BLOCKS - 1), 0.25, 0.05, 3)
    assert share_of_studies({"equivalent"}, 0, 0.2, 1, seeds) > 0.77
    assert share_of_studies({"equivalent"}, 0, 0.2, 1, seeds - 2) < 0.77


def test_a_band_holds_the_whole_curve():
    gaps = np.random.default_rng(0).normal(0, 0.01, (STUDIES, 3, 5))
    curves = [
        {"corpus": str(study), "seed": seed, "step": step, "direction": name, "bits_per_byte": loss}
        for (study, seed, step), gap in np.ndenumerate(gaps)
        for name, loss in (("forward", 1), ("reversed", 1 + gap))
    ]
    bands = band_table(table_of("curves", curves), SETTINGS)
    missed = bands.filter((bands["ci_low"] > 0) | (bands["ci_high"] < 0))["corpus"].n_unique()
    assert 0.02 < missed / STUDIES <= LIMIT


@pytest.mark.parametrize("seeds, least", [(3, 0), (16, 0.02)])
def test_intervals_cover_noise_that_every_seed_shares(seeds, least):
    """With fewer seeds than blocks, their fewer degrees of freedom err on the wide side."""
    generator, covered = np.random.default_rng(0), []
    for _ in range(STUDIES):
        ratios = generator.normal(0, 1, (1, 16, 1)) + generator.normal(0, 0.01, (seeds, 1, 1))
        row = likelihood_ratio({"log_ratio": ratios, "transitions": np.ones((seeds, 16, 1))}, 0.05)
        covered.append(row["ci_low"] < 0 < row["ci_high"])
    assert least <= 1 - np.mean(covered) <= LIMIT


def test_the_gap_by_position_is_found_where_it_was_put():
    widths = np.random.default_rng(0).integers(50, 150, (3, 16, 4)).astype(float)
    nats = np.stack([2 * widths, 2 * widths * [1, 1, 1, 1.1]], axis=1)
    *bands, whole = window_gaps(nats[:, None], np.stack([widths] * 2, axis=1)[:, None], 8, 0.05)
    assert [(row["first"], row["last"]) for row in bands] == [(1, 1), (2, 2), (3, 4), (5, 8)]
    assert [row["gap_pct"] for row in bands] == pytest.approx([0, 0, 0, 9.531018], abs=1e-6)
    shares = widths[..., 3].sum(axis=1) / widths.sum(axis=(1, 2))
    assert whole["gap_pct"] == pytest.approx(100 * np.log(1 + 0.1 * shares).mean())

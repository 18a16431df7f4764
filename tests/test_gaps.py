import math

import pytest

from reversal_invariance.analysis.gaps import gap_table, judge, null_table
from reversal_invariance.analysis.pairings import pairing_table
from reversal_invariance.analysis.settings import Statistics
from reversal_invariance.analysis.tables import table_of

SETTINGS = Statistics(margin_pct=0.25, alpha=0.05)
CELL = {"corpus": "c", "pairing": "exact", "size": "s", "positions": "none", "context": 8}


def test_the_gap_and_its_interval_match_the_closed_form():
    losses = {"reversed": [2.02, 4.08, 1.03], "forward": [2.0, 4.0, 1.0]}
    runs = [
        CELL | {"seed": seed, "direction": direction, "bits_per_byte": loss}
        for direction, values in losses.items()
        for seed, loss in enumerate(values)
    ]
    (row,) = gap_table(table_of("runs", runs), SETTINGS).to_dicts()
    # The gaps are 1, 2 and 3. With two degrees of freedom, P(|T| < t) = t / √(2 + t²).
    half = 0.95 * math.sqrt(2 / (1 - 0.95**2)) / math.sqrt(3)
    assert (row["gap_pct"], row["ci_low"], row["ci_high"]) == pytest.approx((2, 2 - half, 2 + half))
    assert row["p_difference"] == pytest.approx(1 - math.sqrt(12 / 14))


@pytest.mark.parametrize(
    "gaps, verdict",
    [
        ([1.0, 1.1, 0.9], "forward easier"),
        ([-1.0, -1.1, -0.9], "reversed easier"),
        ([0.01, -0.02, 0.0], "equivalent"),
        ([0.1, 0.101, 0.099], "equivalent"),
        ([1.0, -1.0, 0.1], "inconclusive"),
        ([5.0, 5.001], "inconclusive"),
        ([5.0], "inconclusive"),
        ([0.0, 0.0, 0.0], "inconclusive"),
        ([1.0, 1.1, 0.9, None], "inconclusive"),
        ([None, None, None], "inconclusive"),
    ],
)
def test_verdicts(gaps, verdict):
    (row,) = judge([gaps], SETTINGS)
    assert (row["verdict"], row["seeds_lost"]) == (verdict, gaps.count(None))


def test_more_cells_ask_for_more_evidence():
    borderline, noise = [1.0, 1.3, 0.7], [1.0, -1.0, 0.1]
    assert judge([borderline], SETTINGS)[0]["verdict"] == "forward easier"
    assert judge([borderline, noise, noise], SETTINGS)[0]["verdict"] == "inconclusive"


@pytest.mark.parametrize("mean, beyond", [(0.26, False), (1, True), (-1, True), (0, False)])
def test_a_gap_can_differ_from_zero_without_clearing_the_margin(mean, beyond):
    assert judge([[mean - 0.02, mean, mean + 0.02]], SETTINGS)[0]["beyond_margin"] == beyond


def test_a_pairing_is_compared_with_the_exact_one_seed_by_seed():
    reversed_losses = {"exact": [1.0, 1.1, 1.2], "standard": [1.01, 1.12, 1.23]}
    runs = [
        CELL | {"pairing": pairing, "seed": seed, "direction": direction, "bits_per_byte": loss}
        for pairing, losses in reversed_losses.items()
        for seed, backward in enumerate(losses)
        for direction, loss in {"forward": 1.0, "reversed": backward}.items()
    ]
    (row,) = pairing_table(table_of("runs", runs), SETTINGS).to_dicts()
    assert (row["gap_pct"], row["exact_gap_pct"], row["added_pct"]) == pytest.approx((12, 10, 2))
    assert row["ci_high"] == pytest.approx(2 + 4.30265 / math.sqrt(3), abs=1e-4)


def test_a_missing_or_diverged_run_is_counted():
    runs = [CELL | {"seed": s, "direction": "forward", "bits_per_byte": 1.0} for s in range(5)]
    losses = [1.01, 1.011, 1.012, None]
    runs += [
        CELL | {"seed": s, "direction": "reversed", "bits_per_byte": v}
        for s, v in enumerate(losses)
    ]
    (row,) = gap_table(table_of("runs", runs), SETTINGS).to_dicts()
    assert (row["seeds"], row["seeds_lost"], row["verdict"]) == (3, 2, "inconclusive")


def test_the_null_sets_twins_against_their_forward_runs():
    runs = [
        CELL | {"seed": seed, "direction": direction, "bits_per_byte": loss}
        for seed in range(3)
        for direction, loss in {"forward": 1.0, "reversed": 9.0}.items()
    ]
    twins = [CELL | {"seed": s, "bits_per_byte": v} for s, v in enumerate([1.02, 1.021, 1.019])]
    (row,) = null_table(table_of("runs", runs), table_of("twins", twins), SETTINGS).to_dicts()
    assert (row["gap_pct"], row["verdict"]) == (pytest.approx(2), "different")

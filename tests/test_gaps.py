import math

import numpy as np
import pytest

from reversal_invariance.verdicts.gaps import band_table, effect_table, gap_table, null_table
from reversal_invariance.verdicts.pairings import pairing_table
from reversal_invariance.verdicts.replicates import replicates_of
from reversal_invariance.verdicts.rules import verdicts, weigh
from reversal_invariance.verdicts.settings import Statistics
from reversal_invariance.verdicts.tables import table_of
from reversal_invariance.windows.files import BLOCKS
from samples import judge, runs_of, scored_runs, seed_runs, sums_of

SETTINGS = Statistics(margin_pct=0.25, alpha=0.05)
CELL = {"corpus": "c", "pairing": "exact", "size": "s", "positions": "none", "context": 8}
CELL |= {"vocab_size": 512}
CROSSED = CELL | {"pairing": "crossed"}
# With two degrees of freedom, P(|T| < t) = t / √(2 + t²).
T_OF_2 = 0.95 * math.sqrt(2 / (1 - 0.95**2))


def crossed_runs(seed, a, b, c, d):
    """Each letter is 100 × the log of a loss, as in docs/method.md."""
    logs = {("forward", "forward"): a, ("forward", "reversed"): b}
    logs |= {("reversed", "reversed"): c, ("reversed", "forward"): d}
    return [
        CROSSED
        | {"seed": seed, "tokenizer": text, "direction": read, "bits_per_byte": math.exp(log / 100)}
        for (text, read), log in logs.items()
    ]


def test_the_gap_and_its_interval_match_the_closed_form():
    forward = np.array([2.0, 4.0, 1.0])
    losses = {"reversed": forward * np.exp([0.01, 0.02, 0.03]), "forward": forward}
    runs = [
        CELL | {"seed": seed, "direction": direction, "bits_per_byte": loss}
        for direction, values in losses.items()
        for seed, loss in enumerate(values)
    ]
    (row,) = gap_table(scored_runs(runs), SETTINGS).to_dicts()
    half = T_OF_2 / math.sqrt(3)
    assert (row["gap_pct"], row["ci_low"], row["ci_high"]) == pytest.approx((2, 2 - half, 2 + half))
    assert row["p_difference"] == pytest.approx(1 - math.sqrt(12 / 14))


@pytest.mark.parametrize("swing, verdict", [(0, "forward easier"), (3, "inconclusive")])
@pytest.mark.parametrize("seeds, t", [(3, T_OF_2), (41, 2.13145)])
def test_the_interval_adds_the_blocks_variance_and_takes_the_smaller_df(seeds, t, swing, verdict):
    """Under every seed, half of the blocks have a gap higher by `swing`, and half lower."""
    gaps = 1 + np.linspace(-0.1, 0.1, seeds)
    by_block = 1 + swing / 100 * np.resize([1, -1], BLOCKS)
    runs = [
        run | {"sums": sums_of(run["bits_per_byte"] * by_block)}
        if run["direction"] == "reversed"
        else run
        for seed, gap in enumerate(gaps)
        for run in seed_runs(CROSSED, seed, gap)
    ]
    (row,) = gap_table(scored_runs(runs), SETTINGS).to_dicts()
    half = t * math.sqrt(gaps.var(ddof=1) / seeds + swing**2 / 15)
    assert (row["ci_low"], row["ci_high"]) == pytest.approx((1 - half, 1 + half), abs=1e-5)
    assert row["sd_pct"] == pytest.approx(gaps.std(ddof=1))
    assert row["text_se_pct"] == pytest.approx(swing / math.sqrt(15), abs=1e-5)
    assert row["verdict"] == verdict
    # No number of seeds makes up for too little text.
    assert (row["seeds_needed"] is None) == bool(swing)


@pytest.mark.parametrize("blocks, verdict", [(2, "inconclusive"), (3, "higher")])
def test_a_verdict_needs_three_blocks_of_test_text(blocks, verdict):
    seeds = np.add.outer([5, 5.01, 4.99], np.linspace(0, 0.01, blocks))
    assert verdicts([weigh({}, seeds, SETTINGS)], 0.05)[0]["verdict"] == verdict


def test_each_effect_is_its_sum_of_the_four_runs():
    def runs(*logs):
        noise = np.outer([-1, 0, 1], [0.001, 0.003, 0.008, 0.017])
        return scored_runs(r for s in range(3) for r in crossed_runs(s, *(logs + noise[s])))

    counts = [cell.losses for cell in replicates_of(runs(50, 49, 50, 49))]
    table = effect_table(runs(70, 71, 74, 81), counts, SETTINGS)
    assert table.filter(learner="model")["effect", "gap_pct", "verdict"].rows() == [
        ("direction", pytest.approx(-3), "reversed easier"),
        ("side", pytest.approx(4), "higher"),
        ("tokenizer", pytest.approx(7), "higher"),
        ("token-reversal", pytest.approx(1), "higher"),
        ("retokenized", pytest.approx(4), "higher"),
    ]
    baseline = table.filter(learner="counts")
    assert baseline["gap_pct"].to_list() == pytest.approx([0, -1, 0, -1, 0], abs=1e-9)
    assert baseline["verdict"].to_list() == ["equivalent", "lower"] * 2 + ["equivalent"]
    assert table["forward_bits_per_byte"][0] == pytest.approx(math.exp(0.755))
    curves = table_of("curves", [run | {"step": 1} for run in crossed_runs(0, 70, 71, 74, 81)])
    assert band_table(curves, SETTINGS)["gap_pct"].item() == pytest.approx(-3)
    assert band_table(curves[:3], SETTINGS)["seeds"].item() == 0


def test_a_cells_first_effect_is_its_gap_with_the_same_correction():
    cells = [CROSSED, CROSSED | {"size": "t"}, CELL, CELL | {"pairing": "standard"}]
    runs = runs_of(cells, [[1.0, 1.3, 0.7], [-2, -2.1, -1.9], [1, -1, 0.1], [1, -1, 0.2]])
    gaps = gap_table(runs, SETTINGS)
    effects = effect_table(runs, [cell.losses for cell in replicates_of(runs)], SETTINGS)
    firsts = effects.filter(learner="model").unique(list(CELL), keep="first", maintain_order=True)
    shared = [name for name in gaps.columns if name in effects.columns]
    assert firsts[shared].equals(gaps[shared]) and len(effects) == 2 * (5 + 5 + 1 + 1)
    # On its own, the first cell would have a verdict.
    assert gaps["verdict"][:2].to_list() == ["inconclusive", "reversed easier"]


@pytest.mark.parametrize(
    "changes, effect, expected",
    [
        ({"pairing": "crossed"}, "direction", ["forward easier", "reversed easier"]),
        ({"vocab_size": None}, "direction", ["forward easier", "reversed easier"]),
        ({}, "token-reversal", ["higher", "lower"]),
        ({"pairing": "shared", "vocab_size": None}, "token-reversal", ["higher", "lower"]),
        ({"pairing": "standard"}, "retokenized", ["higher", "lower"]),
        ({"pairing": "symmetric"}, "retokenized", ["higher", "lower"]),
    ],
)
def test_only_direction_says_which_is_easier(changes, effect, expected):
    cells = [CELL | changes | {"size": size} for size in "st"]
    table = gap_table(runs_of(cells, [[1, 1.1, 0.9], [-1, -1.1, -0.9]]), SETTINGS)
    assert table["effect", "verdict"].rows() == [(effect, verdict) for verdict in expected]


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


@pytest.mark.parametrize("base", ["exact", "crossed"])
def test_a_pairing_is_compared_with_the_exact_one_seed_by_seed(base):
    runs = []
    for seed, (exact, standard) in enumerate([(0, 1), (10, 12), (20, 23)]):
        runs += seed_runs(CELL | {"pairing": "standard"}, seed, standard)
        is_crossed = base == "crossed"
        runs += crossed_runs(seed, 0, exact, 50, 7) if is_crossed else seed_runs(CELL, seed, exact)
    (row,) = pairing_table(scored_runs(runs), SETTINGS).to_dicts()
    assert (row["gap_pct"], row["exact_gap_pct"], row["added_pct"]) == pytest.approx((12, 10, 2))
    assert row["ci_high"] == pytest.approx(2 + T_OF_2 / math.sqrt(3))


@pytest.mark.parametrize("cell", [CELL, CROSSED], ids=["exact", "crossed"])
def test_a_missing_or_diverged_run_is_counted(cell):
    gaps = [1, 1.1, 1.2, None, 1]
    runs = [run for seed, gap in enumerate(gaps) for run in seed_runs(cell, seed, gap)]
    (row,) = gap_table(scored_runs(runs[:-1]), SETTINGS).to_dicts()
    assert (row["seeds"], row["seeds_lost"], row["verdict"]) == (3, 2, "inconclusive")


def test_the_null_sets_twins_against_the_forward_runs_of_the_first_pair():
    runs = scored_runs(run for seed in range(3) for run in crossed_runs(seed, 0, 90, 70, 50))
    losses = np.exp([0.02, 0.021, 0.019])
    twins = [CROSSED | {"seed": seed, "bits_per_byte": loss} for seed, loss in enumerate(losses)]
    (row,) = null_table(runs, scored_runs(twins, "twins"), SETTINGS).to_dicts()
    assert (row["gap_pct"], row["verdict"], row["seeds"]) == (pytest.approx(2), "different", 3)

import math
from collections import Counter
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reversal_invariance.corpus.synthetic.kinds import generate
from reversal_invariance.measurement.information import kgrams, symbols
from reversal_invariance.measurement.information.divergence import divergences
from reversal_invariance.measurement.information.kgrams import count_kgrams
from reversal_invariance.measurement.information.measure import measure
from samples import mixed_texts, process


def in_one_part():
    """For many small texts, whose time would all go to cutting their few k-grams into parts."""
    return mock.patch.object(kgrams, "_PARTS", 1)


def measured(texts, order, source=None):
    return measure(symbols.characters(texts), order, 0.05, source)


def on_source(source, size, order, seed=0):
    return measured([row["text"] for row in generate(source, size, seed)], order, source)


def pick(rows, **wanted):
    return [row for row in rows if wanted.items() <= row.items()]


def frequencies(texts, k):
    return Counter(text[i : i + k] for text in texts for i in range(len(text) - k + 1))


def test_counts_agree_with_a_plain_counter():
    texts = mixed_texts(30, seed=2)
    tables = measured(texts, 3)

    def block_divergence(k):
        n = frequencies(texts, k)
        return sum(c * math.log(c / (n[w[::-1]] or 0.5)) for w, c in n.items()) / n.total()

    n = frequencies(texts, 3)
    (entropy,) = pick(tables["entropy"], direction="forward", order=3)
    (plug_in,) = pick(tables["divergence"], estimator="plug-in", order=3)
    assert entropy["block"] == pytest.approx(
        -sum(c / n.total() * math.log(c / n.total()) for c in n.values())
    )
    assert plug_in["uncorrected"] == pytest.approx(block_divergence(3) - block_divergence(2))
    assert plug_in["unseen_mass"] == sum(c for w, c in n.items() if w[::-1] not in n) / n.total()
    assert not plug_in["reliable"]


def test_each_fold_is_left_out_and_held_out_as_if_counted_apart():
    text = "".join(np.random.default_rng(0).choice(list("abcdefgh"), 299))
    pairs = next(count_kgrams(symbols.characters([text]), 2))
    found = divergences(pairs)
    for fold, start in enumerate(range(0, 300, 30)):
        own = frequencies([text[start : start + 31]], 2)
        n = frequencies([text], 2) - own
        rest = sum(c * math.log(c / (n[w[::-1]] or 0.5)) for w, c in n.items()) / n.total()
        limit = own.total() / 10
        odds = np.clip(
            [(n[w] + 0.5) / (n[w[::-1]] + 0.5) for w in own.elements()], 1 / limit, limit
        )
        assert found.without_fold[fold] == pytest.approx(rest)
        assert found.held_out[fold] == pytest.approx(np.mean(np.log(odds) - 1 / odds) + 1)


def test_the_optimum_is_the_loss_of_the_best_bigram_model():
    texts = ["abracadabra", "banana", "cab"]
    circle = "$" + "$".join(texts) + "$"
    pairs, singles = frequencies([circle], 2), Counter(circle[:-1])
    loss = -sum(c * math.log(c / singles[w[0]]) for w, c in pairs.items()) / pairs.total()
    (row,) = pick(measured(texts, 2)["entropy"], direction="forward", order=2)
    assert row["optimum"] == pytest.approx(loss)


@in_one_part()
@settings(max_examples=30)
@given(st.lists(st.text("abc", min_size=5, max_size=30), min_size=2, max_size=5))
def test_entropies_are_the_same_in_both_directions(texts):
    rows = measured(texts, 3)["entropy"]
    mirrored = pick(
        measured([text[::-1] for text in texts[::-1]], 3)["entropy"], direction="forward"
    )
    for name in ("block", "conditional", "optimum"):
        forward, *others = (
            [row[name] for row in table]
            for table in (
                pick(rows, direction="forward"),
                pick(rows, direction="reversed"),
                mirrored,
            )
        )
        assert others == [pytest.approx(forward, abs=1e-12)] * 2


def test_control_shuffling_changes_the_entropy(english):
    forward, _, shuffled = pick(measured(english, 2)["entropy"], order=2)
    assert shuffled["conditional"] > forward["conditional"] + 0.3


@pytest.mark.parametrize(
    "kind, parameters",
    [
        ("independent", {}),
        ("reversible", {}),
        ("ring", {}),
        ("ring", {"up": 0.8, "down": 0.05}),
        ("fixed-entropy", {"asymmetry": 0.3}),
        ("fixed-entropy", {"asymmetry": 1}),
        ("markov", {"transitions": np.random.default_rng(0).dirichlet([2] * 6, 6).tolist()}),
        ("hidden", {}),
    ],
)
def test_a_million_symbols_put_every_estimate_near_the_truth(kind, parameters):
    source = process(kind, **parameters)
    tables = on_source(source, 1_000_000, 4)
    assert len(tables["divergence"]) == 4 * 3
    for row in tables["divergence"]:
        assert row["nats"] == pytest.approx(row["truth"], rel=0.05, abs=0.005), row
        assert kind == "hidden" or row["truth"] in (0, pytest.approx(source.divergence))
    for row in pick(tables["entropy"], direction="forward"):
        assert row["conditional"] == pytest.approx(row["truth"], abs=0.01)


@pytest.mark.parametrize(
    "kind, parameters",
    [
        ("ring", {"up": 0.9, "down": 0.01, "states": 12}),
        ("markov", {"transitions": np.random.default_rng(0).dirichlet([2] * 20, 20).tolist()}),
    ],
)
def test_where_counts_run_thin_every_miss_is_marked(kind, parameters):
    rows = on_source(process(kind, **parameters), 1_000_000, 4)["divergence"]
    missed = [r for r in rows if r["nats"] != pytest.approx(r["truth"], rel=0.05, abs=0.005)]
    assert missed and not any(row["reliable"] or row["order"] == 2 for row in missed)


def test_a_rare_one_way_step_is_not_passed_off_as_a_small_divergence():
    source = process("markov", transitions=[[0.5, 0.499, 0.001], [0.3, 0.4, 0.3], [0, 0.5, 0.5]])
    rows = pick(on_source(source, 500_000, 2)["divergence"], truth=math.inf)
    assert [row["reliable"] for row in rows] == [False, False]


@pytest.mark.parametrize("asymmetry", [0, 1])
def test_intervals_cover_the_truth_and_the_bound_stays_below_it(asymmetry):
    source = process("fixed-entropy", asymmetry=asymmetry)
    texts = [row["text"] for row in generate(source, 100 * 20 * 1024, seed=0)]
    with in_one_part():
        rows = [r for i in range(100) for r in measured(texts[i::100], 3, source)["divergence"]]
    plug_in, bounds = pick(rows, estimator="plug-in"), pick(rows, estimator="variational")
    assert np.mean([r["ci_low"] <= r["truth"] <= r["ci_high"] for r in plug_in]) > 0.9
    assert np.mean([r["ci_low"] > r["truth"] for r in bounds]) < 0.05


def test_an_infinite_divergence_is_marked_and_still_bounded_below():
    tables = on_source(process("ring", down=0), 50_000, 2)
    (plug_in,), (bound,) = (
        pick(tables["divergence"], estimator=e) for e in ("plug-in", "variational")
    )
    assert (plug_in["truth"], plug_in["reliable"]) == (math.inf, False)
    assert plug_in["unseen_mass"] == pytest.approx(0.6, abs=0.02)
    assert 1 < bound["nats"] < math.inf


def test_patterns_share_out_the_divergence_of_pairs():
    tables = measured(["qu" * 50 + " qu" * 50, "=qu=", "u q"], 2)
    (row,) = pick(tables["divergence"], estimator="plug-in")
    assert sum(pattern["nats"] for pattern in tables["patterns"]) == pytest.approx(
        row["uncorrected"]
    )
    (pattern,) = pick(tables["patterns"], pattern='"q" → "u"')
    assert (pattern["count"], pattern["reversed_count"]) == (101, 49)


@pytest.mark.parametrize(
    "reader, expected",
    [
        (symbols.words, ["It", "is.", "So", "it", "is!", "", "雨だ。風だ。", ""]),
        (symbols.sentences, ["it…", "so…", "", "雨…", "風…", ""]),
    ],
)
def test_units_are_cut_as_documented(reader, expected):
    stream = reader(["It is. So it\nis!", "雨だ。風だ。"])
    assert [stream.names[symbol] for symbol in stream.symbols] == expected


def test_documents_of_one_symbol_give_rows_without_estimates():
    rows = measure(symbols.sentences(["One."] * 40), 3, 0.05)["divergence"]
    assert rows and not any("nats" in row for row in rows)


def test_a_sentence_ends_after_its_closing_quote_or_bracket():
    stream = symbols.sentences(['He said "no." We left (at once.) They stayed.'])
    assert [stream.names[i] for i in stream.symbols] == ["he…", "we…", "they…", ""]

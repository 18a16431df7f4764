import pytest

from samples import verdicts

CELL = {"pairing": "exact", "size": "s", "positions": "none", "context": 16}
SURE = {"se": 1e-4, "df": 9}


def gaps(*corpora, seeds=3):
    return [CELL | {"corpus": name, "seeds": seeds, "seeds_lost": 0} for name in corpora]


def floor(corpus, **values):
    row = {"corpus": corpus, "direction": "forward", "entropy_rate": 1.0, "nats": 1.01}
    return CELL | SURE | row | {"excess": 0.001, "excess_se": 1e-4, "excess_df": 9} | values


@pytest.mark.parametrize(
    "backward, shuffled, verdict", [(1, 2, "holds"), (1.1, 2, "fails"), (1, 1, "inconclusive")]
)
def test_entropy_symmetry(backward, shuffled, verdict):
    values = {"forward": 1, "reversed": backward, "shuffled": shuffled}
    rows = [
        {"direction": name, "order": 2} | dict.fromkeys(["block", "conditional", "optimum"], value)
        for name, value in values.items()
    ]
    assert verdicts(entropy=rows)["entropy-symmetry"] == verdict


@pytest.mark.parametrize(
    "loss, seeds, verdict",
    [
        (1.01, 3, "holds"),
        (0.9999, 3, "holds"),
        (0.99, 3, "fails"),
        (1.5, 3, "inconclusive"),
        (1.01, 2, "inconclusive"),
    ],
)
def test_perplexity_floor(loss, seeds, verdict):
    found = verdicts(floors=[floor("a", nats=loss)], gaps=gaps("a", seeds=seeds))
    assert found["perplexity-floor"] == verdict


@pytest.mark.parametrize(
    "text, null, verdict", [(1, 0, "holds"), (0, 0, "fails"), (1, 1, "inconclusive")]
)
def test_irreversibility(text, null, verdict):
    base = SURE | {"corpus": "a", "unit": "character", "order": 2}
    rows = [
        base | {"estimator": "variational", "nats": text},
        base | {"estimator": "plug-in", "nats": text, "reliable": True},
        base | {"estimator": "variational-shuffled", "nats": null, "truth": 0},
    ]
    assert verdicts(divergence=rows)["irreversibility"] == verdict
    # A user's text from which a coin took the arrow says nothing, alone or beside the original.
    corpora = [{"corpus": "a"}, {"corpus": "b", "surrogate": "coin-flip"}]
    flipped = [row | {"corpus": "b", "nats": 0} for row in rows]
    assert verdicts(divergence=flipped, corpora=corpora)["irreversibility"] == "not run"
    assert verdicts(divergence=rows + flipped, corpora=corpora)["irreversibility"] == verdict
    assert verdicts(divergence=rows + flipped)["irreversibility"] != "holds"


@pytest.mark.parametrize(
    "excess, se, verdict",
    [
        (0.001, 1e-4, "holds"),
        (0.02, 1e-4, "fails"),
        (0.001, 0.01, "inconclusive"),
        (0.3, 1e-4, "inconclusive"),
    ],
)
def test_objective_blind(excess, se, verdict):
    found = verdicts(
        corpora=[{"corpus": name, "synthetic": "fixed-entropy"} for name in "ab"],
        floors=[floor("a", divergence=0), floor("b", divergence=0.6, excess=excess, excess_se=se)],
        gaps=gaps("a", "b"),
    )
    assert found["objective-blind"] == verdict


@pytest.mark.parametrize(
    "recovered, invented, excess, verdict",
    [
        (0.58, 0, 0.001, "fails"),
        (0, 0, 0.001, "holds"),
        (0, 0, 0.3, "inconclusive"),
        (0.2, 0, 0.001, "inconclusive"),
        (0.58, 0.5, 0.001, "inconclusive"),
    ],
)
def test_model_blind(recovered, invented, excess, verdict):
    base = CELL | SURE | {"estimator": "likelihood-ratio"}
    rows = [
        base | {"corpus": "a", "nats": invented, "truth": 0},
        base | {"corpus": "b", "nats": recovered, "truth": 0.6},
    ]
    found = verdicts(divergence=rows, floors=[floor("b", excess=excess)], gaps=gaps("a", "b"))
    assert found["model-blind"] == verdict

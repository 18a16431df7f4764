import pytest

from reversal_invariance.measurement.verification import landscapes
from reversal_invariance.measurement.verification.random_weights import make_probe
from reversal_invariance.models.register import SCHEMES


@pytest.fixture(scope="module")
def probe(english):
    return make_probe(english[40:140], english[:40])


@pytest.mark.parametrize(
    "positions, recipe, steps",
    [*((name, "modern", 30) for name in SCHEMES), ("rotary", "shift", landscapes._STEPS)],
)
def test_only_the_mirrored_landscape_is_the_same(probe, positions, recipe, steps, monkeypatch):
    """A wrong map shows at once. The whole path shows that rounding errors do not build up."""
    monkeypatch.setattr(landscapes, "_STEPS", steps)
    tables = landscapes.compare_landscapes(probe, (positions,), recipe)
    assert len(tables["landscapes"]) == 3 * 4
    for row in tables["landscapes"]:
        assert row["residual"] <= 1e-10 if row["reading"] == "mirrored" else row["residual"] > 1e-4
    # Staying together would mean little if nothing moved.
    losses = [row["loss"] for row in tables["paths"] if row["reading"] == "mirrored"]
    assert len(losses) == steps and losses[-1] < 0.7 * losses[0]

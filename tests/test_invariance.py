import numpy as np
import pytest

from reversal_invariance.measurement.verification.invariance import Spans, check_invariance
from reversal_invariance.measurement.verification.random_weights import random_model
from reversal_invariance.models import blocks
from reversal_invariance.models.register import SCHEMES
from reversal_invariance.models.settings import Architecture


@pytest.fixture
def spans(windows):
    return Spans(*(windows.sample("test", direction, 8) for direction in ("forward", "reversed")))


@pytest.mark.parametrize("positions", SCHEMES)
@pytest.mark.parametrize(
    "tied, recipe", [(False, "modern"), (True, "modern"), (False, "shift"), (True, "gpt2")]
)
def test_which_identities_are_exact(windows, spans, positions, tied, recipe):
    model = random_model(
        Architecture(2, 24, 6, positions, 16, tied, recipe=recipe), windows.vocab_size, seed=0
    )
    rows = check_invariance(model, spans, windows.permutation)
    assert len(rows) == 4 * 2 * 2
    # Remark 4.4 suffices where attention sees distance alone, or a flipped table is used whole.
    as_written = {"none": (16, 9), "alibi": (16, 9), "learned": (16,), "sinusoidal": (16,)}
    for row in rows:
        if row["check"] in ("permutation", "mirrored") or (
            row["check"] == "mirrored-as-written" and row["length"] in as_written.get(positions, ())
        ):
            assert row["residual"] <= 1e-10, row
        else:
            assert row["residual"] > 1e-4, row


def test_control_a_token_shift_must_be_mirrored_too(windows, spans, monkeypatch):
    shifted = blocks._shifted
    monkeypatch.setattr(blocks, "_shifted", lambda x, _: shifted(x, looks_left=True))
    shape = Architecture(1, 8, 2, "none", 16, recipe="shift")
    rows = check_invariance(random_model(shape, windows.vocab_size, 0), spans, windows.permutation)
    assert min(row["residual"] for row in rows if row["check"] == "mirrored") > 1e-4


def test_the_theorem_is_not_checked_where_its_hypothesis_fails(windows, spans):
    model = random_model(Architecture(1, 8, 2, "none", 16), windows.vocab_size, seed=0)
    rows = check_invariance(model, Spans(spans.forward, spans.forward), windows.permutation)
    assert {row["check"] for row in rows} == {"permutation", "permutation-control"}


def test_control_the_lemma_can_fail_where_pi_is_the_identity(windows, spans, monkeypatch):
    model = random_model(Architecture(1, 8, 2, "none", 16), windows.vocab_size, seed=0)

    def residual():
        return check_invariance(model, spans, np.arange(windows.vocab_size))[0]["residual"]

    assert residual() <= 1e-10
    monkeypatch.setattr(type(model), "vocabulary_axes", [("embedding", 0)])
    assert residual() > 1e-4

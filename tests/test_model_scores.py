"""`.score` and `.surprisals`, against a network that is asked about one token at a time."""

import math

import numpy as np
import polars as pl
import pytest
import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from reversal_invariance.api import reading
from reversal_invariance.api.model import Model
from reversal_invariance.corpus.settings import DIRECTIONS
from reversal_invariance.measurement.verification.random_weights import random_model
from reversal_invariance.models.settings import Architecture
from reversal_invariance.tokenization.alignment import align
from reversal_invariance.tokenization.pair import TokenizerPair
from reversal_invariance.tokenization.pairings import symbol_pair, train_tokenizers
from reversal_invariance.tokenization.places import token_places
from samples import ALPHABET, mixed_texts

TEXTS = mixed_texts(30, seed=0)
LONG = "the abab é日本語 st's 000 👍🏽 the aaaa... да"
LETTERS = "abcaabbccacbbacabacbbcaac"


def model_of(pair, direction, context=8, permutation=None):
    shape = Architecture(1, 8, 2, "learned", context)
    network = random_model(shape, pair.vocab_size + 1, seed=0)
    ids = [*(permutation or range(pair.vocab_size)), pair.vocab_size]
    return Model({}, direction, network, pair, ids)


def external_bytes():
    """Every character beyond ASCII is shared by several tokens."""
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({letter: i for i, letter in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    return TokenizerPair(tokenizer, tokenizer, "token")


@pytest.fixture(scope="module")
def pairs():
    pairings = {"codepoint": "exact", "grapheme": "standard", "word": "symmetric"}
    own = {unit: train_tokenizers(p, TEXTS, ALPHABET, 330, unit) for unit, p in pairings.items()}
    return own | {"token": external_bytes()}


@torch.no_grad()
def last_nats(model, ids):
    network = model._network
    logits = network(torch.tensor([[network.boundary_id, *ids[:-1]]]))
    return -logits[0, -1].log_softmax(0)[ids[-1]].item()


@pytest.mark.parametrize("direction, step", [("forward", 1), ("reversed", -1)])
@pytest.mark.parametrize(
    "context, starts",
    [
        (8, [0] * 3),
        (8, [0] * 8),
        (8, [0] * 8 + [4] * 4 + [8] * 4 + [12]),
        (5, [0] * 5 + [2, 2, 4, 4, 6]),
        (1, [0, 1, 2]),
    ],
)
def test_each_token_is_read_from_the_start_of_its_window(direction, step, context, starts):
    model, read = model_of(symbol_pair("abc"), direction, context), LETTERS[: len(starts)]
    ids = getattr(model._pair, direction).encode(read).ids
    expected = [last_nats(model, ids[start : i + 1]) for i, start in enumerate(starts)]
    rows = model.surprisals(read[::step])
    assert rows.columns == ["start", "end", "nats"] and rows["start"].to_list() == [
        *range(len(ids))
    ]
    assert rows["nats"].to_list()[::step] == pytest.approx(expected, abs=1e-5)
    assert model.score(read[::step]) == pytest.approx(np.mean(expected) / math.log(2), abs=1e-5)
    forgetful = [last_nats(model, [token]) for token in ids]
    assert (forgetful == pytest.approx(expected, abs=0.01)) == (context == 1)


@pytest.mark.parametrize("direction, step", [("forward", 1), ("reversed", -1)])
@pytest.mark.parametrize("is_mirrored", [False, True])
def test_what_is_read_later_changes_no_loss(direction, step, is_mirrored):
    model = model_of(symbol_pair("abc"), direction)
    model = model.psi("mirrored") if is_mirrored else model

    def nats(read):
        return model.surprisals(read[::step])["nats"].to_list()[::step]

    whole = nats(LETTERS)
    for length in range(1, len(LETTERS)):
        assert nats(LETTERS[:length]) == pytest.approx(whole[:length], abs=1e-5)
    assert nats(LETTERS[1:]) != pytest.approx(whole[1:], abs=0.01)


@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize("unit", ["codepoint", "token"])
def test_a_mirrored_model_gives_its_originals_rows(pairs, unit, direction):
    permutation = list(align(pairs[unit], TEXTS).permutation) if unit == "codepoint" else None
    model, texts = model_of(pairs[unit], direction, 8, permutation), ["é", "the st", LONG]
    rows = model.surprisals(texts).to_numpy()
    assert model.psi("mirrored").surprisals(texts).to_numpy() == pytest.approx(rows, abs=1e-4)
    assert model.psi("causal").surprisals(texts).to_numpy() != pytest.approx(rows, abs=0.01)


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("unit", ["codepoint", "grapheme", "word", "token"])
def test_places_found_in_stretches_are_those_of_the_whole_text(pairs, unit, side, monkeypatch):
    monkeypatch.setattr(reading, "_CUTS_AT_ONCE", 2)
    pair, texts = pairs[unit], [LONG, "𐍈 the 𐍈𐍈 a𐍈", *TEXTS[:3]]
    for text, both in zip(texts, pair.encode(texts), strict=True):
        assert len(list(reading._stretches(pair, text, *both))) > 1
        assert (reading.places_of(pair, text, both, side) == token_places(pair, *both, side)).all()


@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize("kind", [list, tuple, np.array, pl.Series])
def test_several_texts_are_each_scored_as_if_alone(pairs, direction, kind):
    model, texts = model_of(pairs["word"], direction), ["the", LONG, "a", "st 0", "the"]
    assert model.score(kind(texts)) == pytest.approx(list(map(model.score, texts)), rel=1e-5)
    rows = model.surprisals(kind(texts))
    alone = [(i, *row) for i, text in enumerate(texts) for row in model.surprisals(text).rows()]
    assert rows.columns == ["text", "start", "end", "nats"]
    assert rows.to_numpy() == pytest.approx(np.array(alone), abs=1e-5)
    assert model.score([]) == [] and model.surprisals([]).schema == rows.schema


def test_texts_of_one_length_share_a_pass_of_bounded_size(monkeypatch):
    monkeypatch.setattr(reading, "_TOKENS_AT_ONCE", 9)
    model, passes = model_of(symbol_pair("abc"), "forward"), []
    model._network.norm.register_forward_hook(lambda _, given, __: passes.append(len(given[0])))
    texts = ["abc", "ab", "cab", "bbb", "cca", "aab"]
    scores = model.score(texts)
    assert passes == [3, 2, 1] and scores == pytest.approx(list(map(model.score, texts)), rel=1e-5)


@pytest.mark.parametrize(
    "given, error, message",
    [
        ("", ValueError, r"no text to score\."),
        (["a", ""], ValueError, "text 1 is empty"),
        (["a", None], TypeError, "Text 1 must be a string, not NoneType"),
        ([["a"]], TypeError, "Text 0 must be a string, not list"),
        *(
            (wrong, TypeError, "or a sequence of strings")
            for wrong in (None, b"a", {"a"}, {"a": 1})
        ),
    ],
)
def test_what_is_no_text_is_refused(given, error, message):
    model = model_of(symbol_pair("abc"), "forward")
    for method in (model.score, model.surprisals):
        with pytest.raises(error, match=message):
            method(given)

"""Cutting a long text for the tokenizer changes no token."""

import random

import pytest

from reversal_invariance.tokenization import stretches
from reversal_invariance.tokenization.bpe import encode, merges_of
from reversal_invariance.tokenization.pairings import train_tokenizers
from samples import mixed_texts

DNA = "".join(random.Random(0).choices("ACGT", k=40_001))


@pytest.fixture
def short_stretches(monkeypatch):
    monkeypatch.setattr(stretches, "STRETCH", 1500)


@pytest.mark.parametrize("pairing", ["standard", "symmetric", "exact"])
def test_tokens_are_those_of_the_whole_text(pairs, english, pairing, short_stretches):
    texts = ["\n".join(english[:60]), "".join(mixed_texts(300, seed=1)), ""]
    genome = train_tokenizers(pairing, [DNA], "ACGT", 300)
    for pair, own in [(pairs[pairing], texts), (genome, [DNA])]:
        for tokenizer in (pair.forward, pair.reversed):
            whole = [each.ids for each in tokenizer.encode_batch(own)]
            assert [ids.tolist() for ids in encode(tokenizer, own)] == whole
            cut = stretches.stretches(own[0], lambda near, t=tokenizer: t.encode(near).ids)
            assert len(cut) > 10 and max(map(len, cut)) < 2500


def test_control_cutting_anywhere_changes_tokens(pairs, english, short_stretches):
    text, tokenizer = "\n".join(english[:60]), pairs["exact"].forward
    parts = tokenizer.encode_batch(stretches.stretches(text, list))
    assert [token for part in parts for token in part.ids] != tokenizer.encode(text).ids


def test_merges_are_those_of_the_whole_text(english, monkeypatch):
    texts = ["\n".join(english)]
    monkeypatch.setattr(stretches, "STRETCH", 10**9)
    whole = merges_of(train_tokenizers("standard", texts, "", 2000).forward)
    monkeypatch.setattr(stretches, "STRETCH", 1500)
    assert merges_of(train_tokenizers("standard", texts, "", 2000).forward) == whole


@pytest.mark.parametrize("length", [1999, 2999, 3000, 4001, 40_001])
def test_a_long_run_is_cut_short_and_alike_from_either_end(length, english):
    text = f"so {DNA[:length]}, {english[0]}"
    for whole in (text, DNA[:length]):
        parts = stretches.without_long_runs(whole)
        assert "".join(parts) == whole and max(len(w) for p in parts for w in p.split()) <= 5000
        assert stretches.without_long_runs(whole[::-1]) == [p[::-1] for p in reversed(parts)]
    assert stretches.without_long_runs(prose := " ".join(english)) == [prose]

import random

import pytest

from reversal_invariance.corpus import overlap
from reversal_invariance.corpus.overlap import PASSAGE_BYTES, shared_share


def by_brute_force(test, training):
    test, training = (
        [" ".join(text.casefold().split()).encode() for text in texts] for texts in (test, training)
    )
    covered = 0
    for data in test:
        if len(data) < PASSAGE_BYTES:
            covered += len(data) * (data in training)
            continue
        spans = (range(i, i + PASSAGE_BYTES) for i in range(len(data) - PASSAGE_BYTES + 1))
        found = (s for s in spans if any(data[s.start : s.stop] in other for other in training))
        covered += len(set().union(*found))
    return covered / sum(map(len, test))


@pytest.mark.parametrize("seed", range(12))
def test_the_share_is_that_of_a_search_for_every_passage(seed, monkeypatch):
    monkeypatch.setattr(overlap, "_BYTES_AT_ONCE", 50)
    monkeypatch.setattr(overlap, "_FILTER_BITS", 8)
    draw = random.Random(seed)
    phrases = ["".join(draw.choices("abAé \n", k=draw.randint(20, 90))) + "x" for _ in range(12)]
    texts = ["".join(draw.choices(phrases, k=draw.randint(1, 4))) for _ in range(16)]
    expected = by_brute_force(texts[:8], texts[8:])
    assert 0 < expected < 1
    assert shared_share(texts[:8], [texts[8:11], texts[11:]]) == pytest.approx(expected)


def test_a_passage_lies_within_a_document_and_ignores_case_and_layout(english):
    text = next(text for text in english if len(text) > 500 and text.isascii())
    assert shared_share([text], [[text.upper().replace(" ", "\n ")]]) == 1
    assert shared_share([text], [[text[::-1]]]) == 0
    assert shared_share([text], [[text[i : i + 60] for i in range(0, len(text), 60)]]) == 0

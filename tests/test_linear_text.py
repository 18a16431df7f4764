"""The text with a known arrow: its rule, its mirror image, and how BPE cuts it."""

import hashlib
from random import Random

import pytest

import jobs
from reversal_invariance.corpus.documents import read_documents
from reversal_invariance.corpus.linear_text import documents
from reversal_invariance.corpus.packages import PACKAGES
from reversal_invariance.corpus.requests import DOCUMENTS
from reversal_invariance.tokenization.pairings import train_tokenizers

NAMES = ("linear-text", "linear-text-mirror")
TEXTS = [row["text"] for row in documents(None, "")]


def sentences(text):
    return [sentence.split() for sentence in text.partition(" ")[2].split(".")[:-1]]


def test_sentences_obey_the_rule():
    seen = set()
    for words in (words for text in TEXTS for words in sentences(text)):
        assert "".join(word[0] for word in words) == "bdfghjklmn"
        symbols = ["aei".index(word[1]) for word in words]
        x, y = symbols[:5], symbols[5:]
        assert y == [x[0], *((x[i] + x[i - 1]) % 3 for i in range(1, 5))]
        assert x[4] == (y[4] - y[3] + y[2] - y[1] + y[0]) % 3
        seen.add(tuple(x))
    assert len(seen) == 3**5


def test_the_text_is_the_same_everywhere():
    data = "".join(TEXTS).encode()
    assert hashlib.sha256(data).hexdigest().startswith("e525e52f9497f39f")
    assert len(data) / 1e6 == pytest.approx(PACKAGES["linear-text"].megabytes, abs=0.05)


def test_the_mirror_is_the_reversal_and_is_split_alike(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = jobs.tiny(corpora=[{"name": name, "package": name} for name in NAMES])
    corpora = []
    for name in NAMES:
        jobs.make(study, request := study.base.corpus(name))
        corpora.append(list(read_documents(study.store.file(request, DOCUMENTS))))
    original, mirror = corpora
    assert [d.text for d in original] == TEXTS
    assert [d._replace(text=d.text[::-1]) for d in mirror] == original
    assert [PACKAGES[name].easier for name in NAMES] == ["forward", "reversed"]


@pytest.mark.parametrize("resampled", [False, True])
@pytest.mark.parametrize("part", ["", "mirrored"])
def test_each_word_is_one_token_in_both_directions(part, resampled):
    texts = [row["text"] for row in documents(None, part)]
    lesson = Random(0).choices(texts[:850], k=850) if resampled else texts[:850]
    pair = train_tokenizers("exact", lesson, "".join(sorted(set("".join(texts)))), 512)
    for text, sides in zip(TEXTS[850:], pair.encode(texts[850:]), strict=True):
        expected = [word for words in sentences(text) for word in (*words, ".")]
        for ids, spellings, backward in zip(sides, pair.spellings, (part, not part), strict=True):
            tokens = [spellings[token].decode().strip() for token in ids]
            tokens = [token[::-1] for token in reversed(tokens)] if backward else tokens
            assert tokens[-len(expected) :] == expected

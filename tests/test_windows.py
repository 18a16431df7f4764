from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reversal_invariance.corpus.reversal import reverse
from reversal_invariance.errors import StudyError
from reversal_invariance.tokenization.bpe import byte_level
from reversal_invariance.tokenization.pair import TokenizerPair
from reversal_invariance.tokenization.pieces import GPT2
from reversal_invariance.tokenization.spelling import token_bytes
from reversal_invariance.windows.files import read_windows, write_windows
from reversal_invariance.windows.packing import pack, pack_blocks
from samples import awkward_text


def assert_same_spans(pair, texts, context):
    spelled = [[*token_bytes(side), "␞".encode()] for side in (pair.forward, pair.reversed)]
    spans = []
    for window in pack(pair, texts, context):
        assert all(0 < len(ids) <= context for ids in window)
        forward, backward = (
            b"".join(table[i] for i in ids).decode()
            for table, ids in zip(spelled, window, strict=True)
        )
        assert backward == "␞".join(reverse(s, pair.reversal) for s in forward.split("␞")[::-1])
        spans.append(forward)
    assert "".join(spans) == "␞".join(texts)


@given(st.lists(awkward_text, min_size=1, max_size=4), st.sampled_from(["standard", "exact"]))
def test_both_directions_see_the_same_spans_and_all_of_the_text(pairs, texts, pairing):
    assert_same_spans(pairs[pairing], texts, 8)


@given(st.lists(awkward_text, min_size=1, max_size=4), st.sampled_from(["grapheme", "word"]))
def test_other_units_see_the_same_spans_too(pairs, texts, unit):
    assert_same_spans(replace(pairs["symmetric"], reversal=unit), texts, 8)


@given(awkward_text)
def test_token_reversal_reverses_the_tokens(pairs, text):
    shared = pairs["standard"].forward
    windows = list(pack(TokenizerPair(shared, shared, "token"), [text], 8))
    assert all(np.array_equal(forward, backward[::-1]) for forward, backward in windows)
    assert "".join(shared.decode(forward.tolist()) for forward, _ in windows) == text


def test_text_with_no_common_boundary_is_still_covered():
    pair = TokenizerPair(byte_level([("a", "b")], GPT2), byte_level([("a", "b")], GPT2))
    assert_same_spans(pair, ["ab" * 50], 8)


@pytest.mark.parametrize("threads", [1, 3])
def test_threads_keep_the_order_and_read_only_a_little_ahead(pairs, english, threads):
    blocks = [english[start : start + 1 + start % 7] for start in range(30)]
    wanted = [np.concatenate(w) for block in blocks for w in pack(pairs["standard"], block, 16)]
    unread = iter(blocks)
    found = pack_blocks(pairs["standard"], unread, 16, False, threads)
    first = next(found)
    assert unread.__length_hint__() > 20
    assert [np.concatenate(w).tolist() for w in (first, *found)] == [w.tolist() for w in wanted]


def test_held_out_bytes_are_those_of_the_text(windows, english):
    for direction in ("forward", "reversed"):
        tokens = windows.sample("validation", direction, 10**6)
        assert windows.widths_of(tokens, direction).sum() == len("".join(english[:20]).encode())


def test_large_ids_survive_and_a_later_format_is_refused(tmp_path):
    manifest, ids = tmp_path / "manifest.json", np.array([70_000, 3])
    write_windows(
        manifest, {"train": [(ids, ids)]}, 3, np.arange(70_000), np.ones((2, 70_000), int)
    )
    assert read_windows(manifest).tokens("train", "forward").tolist() == [[70_000, 3, -1]]
    manifest.write_text('{"format": 2}')
    with pytest.raises(StudyError, match="format version 2"):
        read_windows(manifest)

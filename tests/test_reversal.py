import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from reversal_invariance.corpus.reversal import reverse, split_units, unit_edges
from samples import ROOT, awkward_text


def unicode_cases():
    for line in (ROOT / "tests/data/GraphemeBreakTest.txt").read_text("utf-8").splitlines():
        if line.startswith("÷"):
            clusters = (part.replace("×", "").split() for part in line.strip("÷ ").split("÷"))
            yield ["".join(chr(int(code, 16)) for code in cluster) for cluster in clusters]


def test_graphemes_follow_the_unicode_test_file():
    # The file is for Unicode 15, where U+2701 was a pictograph. It is none in the later data that
    # `regex` carries, so another pictograph stands in for it.
    assert not regex.match(r"\p{Extended_Pictographic}", "\u2701")
    cases = [[c.replace("\u2701", "\u2702") for c in case] for case in unicode_cases()]
    assert len(cases) == 602
    for clusters in cases:
        assert split_units("".join(clusters), "grapheme") == clusters
        assert reverse("".join(clusters), "grapheme") == "".join(clusters[::-1])
    assert any(split_units("".join(clusters), "codepoint") != clusters for clusters in cases)


@pytest.mark.parametrize(
    "unit, expected",
    [
        ("codepoint", "\n\r🇷🇫  \u0301efac"),
        ("grapheme", "\r\n🇫🇷  e\u0301fac"),
        ("word", "\r\n🇫🇷  cafe\u0301"),
    ],
)
def test_each_unit_stays_whole(unit, expected):
    assert reverse("cafe\u0301  🇫🇷\r\n", unit) == expected


@given(awkward_text, st.sampled_from(["codepoint", "word"]))
def test_reversing_twice_restores_code_points_and_words(text, unit):
    assert reverse(reverse(text, unit), unit) == text


@pytest.mark.parametrize("text", ["\u0301a", "\n\r", "🇫🇷🇩"])
def test_grapheme_reversal_is_not_always_an_involution(text):
    assert reverse(reverse(text, "grapheme"), "grapheme") != text


@given(awkward_text, st.sampled_from(["codepoint", "grapheme", "word"]))
def test_t_of_xy_is_t_of_y_then_t_of_x_at_every_edge(text, unit):
    data = text.encode()
    for edge in unit_edges(text, unit).nonzero()[0]:
        x, y = data[:edge].decode(), data[edge:].decode()
        assert reverse(y, unit) + reverse(x, unit) == reverse(text, unit)

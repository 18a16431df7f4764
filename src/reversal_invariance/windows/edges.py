"""Where words and sentences meet, told from the two tokens on either side."""

from collections.abc import Sequence

import regex

from reversal_invariance.tokenization.settings import SPACE_AFTER, SPACE_BEFORE

# For each unit: how the token before an edge must end, and how the one after it must begin.
# Scripts outside ASCII may leave no space between sentences.
_PATTERNS = {
    "word": (r"(?s).\Z", r"\A\s"),
    "sentence": (r"\p{Sentence_Terminal}[\"'\p{Pe}\p{Pf}]*\Z", r"\A(\s|[^\p{ASCII}\p{P}])"),
    # A full stop just after a capital or a digit may end no sentence.
    "abbreviation": (r"\.\Z", r"[\p{Lu}\p{N}]"),
}
_PATTERNS_WITH_SPACE_AFTER = {
    "word": (r"\s\Z", r"(?s)\A."),
    "sentence": (
        r"\p{Sentence_Terminal}([\"'\p{Pe}\p{Pf}]* |(?<![\p{ASCII}])[\p{Pe}\p{Pf}]*)\Z",
        r"\A\P{P}",
    ),
    "abbreviation": (r"\. \Z", r"[\p{Lu}\p{N}]"),
}


def find_edges(
    spellings: Sequence[bytes], segmentation: str = SPACE_BEFORE
) -> dict[str, list[list[int]]]:
    """For each unit, the forward tokens that can end one, and those that can start one."""
    texts = [token.decode(errors="replace") for token in spellings]
    units = _PATTERNS_WITH_SPACE_AFTER if segmentation == SPACE_AFTER else _PATTERNS
    return {
        unit: [
            [index for index, text in enumerate(texts) if pattern.search(text)]
            for pattern in map(regex.compile, patterns)
        ]
        for unit, patterns in units.items()
    }

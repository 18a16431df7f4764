"""GPT-2's pre-tokenizer, which cuts text into pieces before BPE, and its mirror image."""

from tokenizers import Regex, pre_tokenizers

GPT2 = r"'(?:s|t|re|ve|m|ll|d)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"

# GPT-2 sees a contraction only where no earlier piece has taken its apostrophe: that is, not
# after a space or after punctuation.
_CONTRACTION = r"(?:s|t|er|ev|m|ll|d)'(?=[\p{L}\p{N}]|[^\S ]|\z)"

# Cuts T(s) exactly where GPT2 cuts s. The pattern cannot just be written backwards, since a
# regular expression always scans from the left.
GPT2_MIRRORED = "|".join(
    [
        _CONTRACTION,
        rf"\p{{L}}+?(?={_CONTRACTION})",
        r"\p{L}+ ?",
        r"\p{N}+ ?",
        r"[^\s\p{L}\p{N}]+ ?",
        r"(?<=\S)\s",
        r"\s+",
    ]
)

# Word reversal leaves the inside of a word alone, so only the space changes sides.
GPT2_SPACE_AFTER = r"(?:'(?:s|t|re|ve|m|ll|d)|\p{L}+|\p{N}+|[^\s\p{L}\p{N}]+) ?|(?<=\S)\s|\s+"


def splitter(pattern: str) -> pre_tokenizers.PreTokenizer:
    return pre_tokenizers.Split(Regex(pattern), behavior="isolated")

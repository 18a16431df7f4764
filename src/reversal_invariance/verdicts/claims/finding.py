"""What a verdict rule returns."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    verdict: Literal["holds", "fails", "inconclusive", "not run"]
    evidence: str


NOT_RUN = Finding("not run", "This study did not test it.")

"""The lines with which a study ends on the console. The answer comes last."""

from collections.abc import Iterator

from reversal_invariance.report.answer import answer, checks, trust
from reversal_invariance.report.findings import Findings
from reversal_invariance.report.wording import counted, filled, level

_MOST_CELLS = 24


def _gaps(findings: Findings) -> Iterator[str]:
    yield (
        "A gap is the extra loss on reversed text, in percent. Above 0, forward text is easier to "
        f"learn, and below 0 reversed text is. In brackets is its {level(findings.alpha)} interval."
    )
    cells = findings.cells[:_MOST_CELLS]
    width = max(len(cell["label"]) for cell in cells)
    for cell in cells:
        seeds = counted(cell["seeds"], "seed")
        yield f"  {cell['label']:<{width}}  {seeds:>8}  {cell['shown']:<24} {cell['verdict']}"
    if more := len(findings.cells) - len(cells):
        yield f"  and {more:,} more, in tables/gaps.csv"
    if findings.note_on_labels:
        yield findings.note_on_labels
    yield ""
    odd = {cell["why"]: cell["label"] for cell in reversed(cells) if cell["why"]}
    odd.pop(cells[0]["why"], None)  # That one follows the verdict.
    yield from (f"For {label}, and any like it: {why}" for why, label in odd.items())
    yield from checks(findings)
    yield trust(findings)
    first, *others = findings.cells
    yield from (f"Caution for {first['label']}: {caution.text}" for caution in first["cautions"])
    said = {caution.tag for caution in first["cautions"]}
    if tags := {caution.tag for cell in others for caution in cell["cautions"]} - said:
        yield f"The report has cautions for other settings: {', '.join(sorted(tags))}."


def _lines(findings: Findings, report: str) -> Iterator[str]:
    if findings.cells:
        yield from _gaps(findings)
    yield f"The report is {report}"
    yield ""
    yield answer(findings)
    for first in findings.cells[:1]:
        yield f"Verdict: {first['verdict']}. {first['why']}"


def _for_terminal(line: str) -> str:
    """A setting's value can be any text, and must not steer the terminal. Rows stay whole."""
    line = "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in line)
    return line if line.startswith(" ") else filled(line)


def closing_lines(findings: Findings, report: str) -> str:
    return "".join(f"{_for_terminal(line)}\n" for line in _lines(findings, report))

"""The answer to the user's question, in sentences.

It is that of the study's first cell, which the config fixes before any gap is seen.
"""

from collections import Counter
from collections.abc import Iterator

from reversal_invariance.analysis.gaps import DIRECTION_VERDICTS
from reversal_invariance.report.controls import FAILED, PASSED
from reversal_invariance.report.findings import Findings
from reversal_invariance.report.wording import DIFFERENCES, MEANINGS, counted, joined, level
from reversal_invariance.storage import Record

_SIGN_MAY_CHANGE = "No other segmentation was tried. Where a space goes can change a gap's sign."
_ORDER_MAY_NOT_MATTER = "Shuffled words were not tried, so the gap may owe nothing to word order."


def question(findings: Findings) -> str:
    if not findings.cells:
        return "Do the paper's hypotheses hold?"
    originals = findings.tables["corpora"].drop_nulls("surrogate_of")["corpus"].to_list()
    names = list(dict.fromkeys(c["corpus"] for c in findings.cells if c["corpus"] not in originals))
    return f"Is {names[0] if len(names) == 1 else 'text'} harder to learn backwards?"


def _statement(cell: Record, findings: Findings) -> str:
    gap, verdict = cell["gap_pct"], cell["verdict"]
    if gap is None:
        return "there is no answer, since no pair of runs finished"
    interval = f"from {counted(cell['seeds'], 'seed')}"
    if cell["ci_low"] is not None:
        bounds = f"{cell['ci_low']:+.2f} to {cell['ci_high']:+.2f}"
        interval = f"{level(findings.alpha)} interval {bounds}"
    numbers = f"(gap {gap:+.2f}%, {interval})"
    if verdict in DIRECTION_VERDICTS:
        easier, change = ("forward", "more") if gap > 0 else ("reversed", "fewer")
        return (
            f"{easier} text is easier to learn: the model needs {abs(gap):.2f}% {change} bits "
            f"to predict it backwards {numbers}"
        )
    if verdict == "equivalent":
        return f"both directions are equally easy, to within {findings.margin:g}% {numbers}"
    return f"this study cannot tell which direction is easier {numbers}"


def _elsewhere(first: Record, others: list[Record]) -> str:
    if not others:
        return ""
    counts = Counter(cell["verdict"] for cell in others)
    differing = [v for v in (*DIRECTION_VERDICTS, "equivalent") if v != first["verdict"]]
    of_others = f"of {counted(len(others), 'other setting')}"
    odd = [cell for cell in others if cell["verdict"] in differing]
    if len(odd) == 1:
        return f", but in another setting ({odd[0]['label']}) the verdict is “{odd[0]['verdict']}”"
    if found := [f"“{v}” in {counts[v]}" for v in differing if counts[v]]:
        return f", but the verdict is {joined(found)} {of_others}"
    if same := counts[first["verdict"]]:
        return f", and the verdict is the same in {same} {of_others}"
    return ", and no other setting has a verdict"


def answer(findings: Findings) -> str:
    if not findings.cells:
        claims = findings.tables["claims"]["claim", "verdict"].rows()
        return f"The verdicts are {joined(f'“{v}” for {c}' for c, v in claims if v != 'not run')}."
    first, *others = findings.cells
    place = f"{first['label']}, ".removeprefix(f"{first['corpus']}, ").removesuffix(", ")
    setting = f", in the first setting ({place})" if place else ""
    return (
        f"On {first['corpus']}{setting}, {_statement(first, findings)}{_elsewhere(first, others)}."
    )


def _effect(first: Record, other: Record, contrast: Record) -> str:
    verdicts = {first["verdict"], other["verdict"]}
    if verdicts == set(DIRECTION_VERDICTS):
        return "turns the answer round"
    if contrast["verdict"] in DIFFERENCES:
        kept = len(verdicts) == 1 and first["verdict"] != "inconclusive"
        return "changes the gap, but not the answer" if kept else "changes the gap"
    if contrast["verdict"] == "equivalent":
        return "leaves the gap as it is"
    if len(verdicts) == 1 and first["verdict"] != "inconclusive":
        return "gives the same answer"
    return "is not shown to change the gap"


def checks(findings: Findings) -> Iterator[str]:
    """What another segmentation, and a surrogate, do to the answer."""
    if not findings.cells:
        return
    first, corpora = findings.cells[0], findings.tables["corpora"]
    units = dict(corpora["corpus", "surrogate"].rows())
    for contrast in findings.contrasts:
        if contrast["setting"] not in ("segmentation", "surrogate"):
            continue
        other = findings.cell_of(contrast, "to")
        if other and findings.cell_of(contrast, "from") is first:
            if contrast["setting"] == "surrogate":
                change = f"Shuffling the {units[other['corpus']]}"
            else:
                meaning = MEANINGS["segmentation"][other["segmentation"]]
                change = f"The segmentation {other['segmentation']}, in which {meaning},"
            found = f"The gap is then {other['shown'] or 'not known'}: {other['verdict']}."
            yield f"{change} {_effect(first, other, contrast)}. {found}"
    if first["segmentation"] and len({cell["segmentation"] for cell in findings.cells}) == 1:
        yield _SIGN_MAY_CHANGE
    if first["segmentation"] and "words" not in units.values():
        yield _ORDER_MAY_NOT_MATTER


def trust(findings: Findings) -> str:
    """On the controls."""
    if not findings.controls:
        return "No control with a known answer was run."
    counts = Counter(row["outcome"] for row in findings.controls)
    failed = joined(row["label"] for row in findings.controls if row["outcome"] == FAILED)
    others = len(findings.controls) - counts[PASSED] - counts[FAILED]
    return (
        f"{counts[PASSED]} of {counted(len(findings.controls), 'control')} gave the known answer."
        + (f" Failed: {failed}." if failed else "")
        + (f" Undecided: {others}." if others else "")
    )

"""The answer to the user's question, in sentences.

It is that of the study's first cell, which the config fixes before any gap is seen.
"""

from collections import Counter
from collections.abc import Iterator

from reversal_invariance.analysis.gaps import DIRECTION_VERDICTS
from reversal_invariance.report.controls import FAILED, NO_ALARM, PASSED, UNDECIDED
from reversal_invariance.report.findings import Findings
from reversal_invariance.report.wording import DIFFERENCES, MEANINGS, counted, joined, level
from reversal_invariance.storage import Record

_UNTRIED = {
    "segmentation": "No other segmentation was tried in this setting. It can change a gap's sign.",
    "words": "Shuffled words were not tried in this setting. A gap need not be about order.",
}


def _text(cell: Record) -> str:
    """Shuffled text must never pass for the text itself."""
    shuffled = f" with its {cell['surrogate']} shuffled" if cell["surrogate"] else ""
    return f"{cell['text']}{shuffled}"


def question(findings: Findings) -> str:
    if not findings.cells:
        return "Do the paper's hypotheses hold?"
    is_one = len({cell["text"] for cell in findings.cells}) == 1
    return f"Is {_text(findings.cells[0]) if is_one else 'text'} harder to learn backwards?"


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
    if first["verdict"] != "inconclusive" and (same := counts[first["verdict"]]):
        return f", and the verdict is the same in {same} {of_others}"
    return ", and no other setting has a verdict"


def answer(findings: Findings) -> str:
    if not findings.cells:
        claims = findings.tables["claims"]["claim", "verdict"].rows()
        return f"The verdicts are {joined(f'“{v}” for {c}' for c, v in claims if v != 'not run')}."
    first, *others = findings.cells
    place = f"{first['label']}, ".removeprefix(f"{first['corpus']}, ").removesuffix(", ")
    setting = f", in the first setting ({place})" if place not in ("", "not set") else ""
    return f"On {_text(first)}{setting}, {_statement(first, findings)}{_elsewhere(first, others)}."


def _effect(first: Record, other: Record, contrast: Record) -> str:
    verdicts = {first["verdict"], other["verdict"]}
    is_kept = len(verdicts) == 1 and first["verdict"] != "inconclusive"
    if verdicts == set(DIRECTION_VERDICTS):
        return "turns the answer round"
    if contrast["verdict"] in DIFFERENCES:
        return "changes the gap, but not the answer" if is_kept else "changes the gap"
    if contrast["verdict"] == "equivalent":
        return f"changes the gap by less than {contrast['margin_pct']:g} points"
    return "gives the same answer" if is_kept else "is not shown to change the gap"


def _changes(findings: Findings) -> Iterator[tuple[str, str, Record, Record]]:
    """From the first cell: what is changed, that in words, the other cell and the contrast."""
    first = findings.cells[0]
    for contrast in findings.contrasts:
        others = [cell for cell in contrast["cells"] if cell is not first]
        if len(others) != 1:
            continue
        (other,), setting = others, contrast["setting"].rpartition(".")[2]
        if setting == "segmentation" and (name := other["segmentation"]):
            words = f"The segmentation {name}, in which {MEANINGS['segmentation'][name]},"
            yield setting, words, other, contrast
        elif setting == "surrogate":
            unit = other["surrogate"]
            yield unit, f"Shuffling the {unit}" if unit else "The text as written", other, contrast


def checks(findings: Findings) -> Iterator[str]:
    """What another segmentation, and a surrogate, do to the answer."""
    if not findings.cells:
        return
    first, changes = findings.cells[0], list(_changes(findings))
    counts = Counter(words for _, words, *_ in changes)
    for _, words, other, contrast in changes:
        where = f" ({other['label']})" if counts[words] > 1 else ""
        found = f"The gap is then {other['shown'] or 'not known'}: {other['verdict']}."
        yield f"{words} {_effect(first, other, contrast)}{where}. {found}"
    tried = {first["surrogate"], *(kind for kind, *_ in changes)}
    if not first["synthetic"]:
        yield from (text for kind, text in _UNTRIED.items() if kind not in tried)


def trust(findings: Findings) -> str:
    """On the controls."""
    counts = Counter(row["outcome"] for row in findings.controls)
    known = sum(row["table"] == "gaps" for row in findings.controls)
    sentences = [f"{counts[PASSED]} of {counted(known, 'control')} gave the known answer."]
    if not known:
        sentences = ["No control with a known answer was run."]
    if counts[NO_ALARM]:
        cells = counted(counts[NO_ALARM], "cell")
        sentences.append(f"Forward against forward raised no false alarm in {cells}.")
    for outcome in (FAILED, UNDECIDED):
        if names := joined(row["label"] for row in findings.controls if row["outcome"] == outcome):
            sentences.append(f"{outcome.capitalize()}: {names}.")
    return " ".join(sentences)

"""The generated tasks are read back from their tokens, by code that shares nothing with them."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from reversal_invariance.measurement.verification.random_weights import random_model
from reversal_invariance.models.decoding import decode
from reversal_invariance.models.settings import Architecture
from reversal_invariance.models.transformer import Transformer
from reversal_invariance.training.experiments import facts, problems
from reversal_invariance.training.experiments.settings import (
    EASY_FORMAT,
    FORMATS,
    TREATMENTS,
    FactSettings,
    ProblemSettings,
)
from reversal_invariance.training.experiments.text import Text
from reversal_invariance.training.objectives.units import Reverser
from reversal_invariance.windows.files import Windows

FACTS = FactSettings(facts=32, name_tokens=3, syllables=8)
PROBLEMS = ProblemSettings(modulus=7, lengths=[2, 3, 5], questions=100, problems=9000)
# Values are 0 to 6. Then come +1 to +6, ×2 to ×6, the blank, the question mark and the = sign.
BLANK, ASK, EQUALS = 18, 19, 20


def rows(task, split="train"):
    return [
        tuple(t for t in row if t >= 0) for row in task.windows.tokens(split, "forward").tolist()
    ]


class Parrot(Transformer):
    """Continues the rows that it was given, and writes token 0 after anything else."""

    def __init__(self, known, context, vocab_size):
        super().__init__(Architecture(1, 2, 1, "none", context), vocab_size)
        self.next = {row[:end]: row[end] for row in known for end in range(len(row))}
        self.asked = []

    def forward(self, inputs, reading=None):
        given = [tuple(row[1:]) for row in inputs.tolist()]
        self.asked += given
        chosen = [[self.next.get(row[:end], 0) for end in range(len(row) + 1)] for row in given]
        return 20.0 * F.one_hot(torch.tensor(chosen), self.vocab_size)


def examined(task, known, settings):
    parrot = Parrot(known, settings.context, settings.vocab_size)
    found = [row for row in task.examine(parrot) if row["measure"] == "accuracy"]
    return found, parrot


def leaked_questions(task):
    """The prompts put to a model that also occur in training, anywhere and in either direction."""
    asked = {p[1:] for p in examined(task, [], FACTS)[1].asked if len(p) == 5}
    assert len(asked) >= 4 * FACTS.facts
    parts = {row[start : start + 4] for row in rows(task) for start in range(6)}
    return asked & (parts | {part[::-1] for part in parts})


@pytest.mark.parametrize("treatment", TREATMENTS)
def test_no_question_on_a_fact_is_in_training(treatment, monkeypatch):
    assert not leaked_questions(facts.Facts(FACTS, treatment, seed=3))
    state = facts.Facts.statements
    monkeypatch.setattr(facts.Facts, "statements", lambda *given: state(*given[:4]))
    assert leaked_questions(facts.Facts(FACTS, treatment, seed=3))


def test_treatments_show_the_same_facts_and_differ_in_order_alone():
    tasks = {name: facts.Facts(FACTS, name, seed=1) for name in TREATMENTS}
    written = rows(tasks["forward"])
    half = len(written) // 2
    backwards = [row[::-1] for row in written]
    swapped = [(row[0], *row[5:8], row[4], *row[1:4], row[8]) for row in written]
    assert rows(tasks["reversed"]) == backwards
    assert rows(tasks["mixed"]) == written[:half] + backwards[half:]
    assert rows(tasks["entities"]) == written[:half] + swapped[half:]
    by_word = Reverser(tasks["forward"].windows, "word")(torch.tensor(written))
    assert list(map(tuple, by_word.tolist())) == swapped
    links = {(row[1:4], row[5:8]) for row in written}
    names = {name for link in links for name in link}
    assert len(names) == 4 * FACTS.facts and not names & {name[::-1] for name in names}
    both = {
        (tuple(a), tuple(b)) for a, b in tasks["forward"].names[:, FACTS.facts :].swapaxes(0, 1)
    }
    assert len(links) == 3 * FACTS.facts
    assert {link for link in links if link[::-1] in links} == both | {link[::-1] for link in both}


@pytest.mark.parametrize("treatment", TREATMENTS)
def test_a_model_that_knows_what_follows_each_name_is_cursed_unless_names_were_swapped(treatment):
    task = facts.Facts(FACTS, treatment, seed=0)
    known = [(*row[:4], relation, *row[5:]) for row in rows(task) for relation in range(24, 32)]
    for row in examined(task, known, FACTS)[0]:
        untaught = (row["facts"], row["order"]) == ("one-order", "other")
        assert row["value"] == (not untaught or treatment == "entities")


def parsed(row, kind):
    """The operations of a problem, and all its values, worked out anew."""
    given = [token for token in row[: row.index(ASK)] if token != BLANK]
    start, *operations = given if kind == "chain" else given[::-1]
    values = [start]
    for token in operations:
        values.append((values[-1] + token - 6 if token < 13 else values[-1] * (token - 11)) % 7)
    return operations, values


@pytest.mark.parametrize("layout", FORMATS)
@pytest.mark.parametrize("kind", EASY_FORMAT)
def test_every_solution_is_right_and_in_its_format(kind, layout):
    task = problems.Problems(PROBLEMS, kind, layout, seed=0)
    for row in rows(task)[::7] + rows(task, "test"):
        *solving, answer = parsed(row, kind)[1][1:]
        written = solving if kind == "chain" else solving[::-1]
        expected = {
            "in-order": [*written, EQUALS, answer],
            "reversed": [*written[::-1], EQUALS, answer],
            "after": [EQUALS, answer, *written],
            "absent": [EQUALS, answer],
        }
        assert list(row[row.index(ASK) + 1 :]) == expected[layout]
        assert layout != EASY_FORMAT[kind] or expected[layout][:-2] == solving


def leaked_problems(task, kind):
    """The test problems that a training problem contains, even as a stretch in its middle."""
    stretches = {
        (values[start], *operations[start:end])
        for operations, values in (parsed(row, kind) for row in rows(task))
        for start in range(len(operations))
        for end in range(start + 2, len(operations) + 1)
    }
    tests = [parsed(row, kind) for row in rows(task, "test")]
    unseen = {(values[0], *operations) for operations, values in tests}
    assert len(unseen) == len(tests) > 250
    return unseen & stretches


@pytest.mark.parametrize("kind", EASY_FORMAT)
def test_no_test_problem_is_in_training(kind):
    task = problems.Problems(PROBLEMS, kind, "in-order", seed=2)
    assert not leaked_problems(task, kind)
    task.windows.splits["train"] = problems.Problems(PROBLEMS, kind, "in-order", 3).windows.splits[
        "train"
    ]
    assert leaked_problems(task, kind)


@pytest.mark.parametrize("layout", FORMATS)
def test_accuracy_comes_from_what_the_model_writes(layout):
    task = problems.Problems(PROBLEMS, "chain", layout, seed=0)
    tests = rows(task, "test")
    assert [row["value"] for row in examined(task, tests, PROBLEMS)[0]] == [1] * 4
    assert [row["value"] for row in examined(task, rows(task), PROBLEMS)[0]] == [0] * 4
    # Given the true steps, this model would be right. But its own first token is wrong.
    stumbling = Parrot(tests, PROBLEMS.context, PROBLEMS.vocab_size)
    stumbling.next |= {row[: row.index(ASK) + 1]: BLANK for row in tests}
    assert [row["value"] for row in task.examine(stumbling)] == [0] * 4


def test_decoding_follows_the_model_past_its_context():
    model = random_model(Architecture(1, 16, 2, "learned", 4), 6, seed=0)
    tokens = [1, 2, *decode(model, torch.tensor([[1, 2]]), 6)[0].tolist()]
    for end in range(2, 8):
        options = torch.tensor([[*tokens[:end][-3:], token] for token in range(6)])
        assert model.nll(options)[:, -1].argmin() == tokens[end]
    drawn = decode(model, torch.ones(20_000, 1).long(), 1, 1, torch.Generator().manual_seed(0))
    chances = (-model.nll(torch.tensor([[1, token] for token in range(6)]))[:, -1]).exp()
    assert (drawn.flatten().bincount(minlength=6) / 20_000 - chances).abs().max() < 0.015


def test_sentence_order_is_a_guess_for_a_blank_model_and_certain_for_one_that_knows_it(
    pairs, windows
):
    texts = [f"so. It is {word} by now. We do all agree. And" for word in ("late", "Mr. X")]
    tokens = np.full((2, 2, 40), -1)
    for row, text in zip(tokens, texts, strict=True):
        forward = pairs["exact"].forward.encode(text).ids
        row[0, : len(forward)] = forward
    task = Text(Windows({"test": tokens}, windows.permutation, windows.widths, windows.edges), 9)
    blank = Transformer(Architecture(1, 16, 2, "none", 40), windows.vocab_size)
    knowing = Parrot(rows(task, "test"), 40, windows.vocab_size)
    found = [list(task.examine(model))[-1] for model in (knowing, blank)]
    assert [(row["block"], row["questions"], row["value"]) for row in found] == [
        (0, 1, 1),
        (0, 1, 0.5),
    ]

import re

import pytest
import yaml

from reversal_invariance.config.loading import resolve
from reversal_invariance.errors import StudyError
from reversal_invariance.study.design import Study

MARKOV = "corpora: [{name: a, synthetic: {kind: markov, transitions: %s}}]"
EVERYTHING = {"experiments": ["pairs", "reversal-curse", "reasoning-order", "objectives"]}


def study(text):
    return Study(EVERYTHING | yaml.safe_load(text))


def test_mappings_merge_and_lists_replace():
    loaded = study("{corpora: [{name: a, dataset: b}], grid: {seeds: [7]}, training: {steps: 9}}")
    assert "sotu" not in loaded.base.sources
    assert {tuple(cell.seeds) for cell in loaded.cells if not cell.is_control} == {(7,)}
    assert (loaded.config.training.steps, loaded.config.training.batch_size) == (9, 16)


def test_a_resolved_config_is_a_config_that_resolves_to_itself():
    resolved = resolve({})
    assert resolve(resolved) == resolved and Study(resolved).cells


def test_a_size_of_the_users_has_the_recipe_of_the_built_in_ones():
    mine = {"layers": 1, "width": 8, "heads": 2}
    sizes = {"mine": mine, "plain": mine | {"recipe": "gpt2"}, "tiny": {"width": 16}}
    found = Study({"sizes": sizes}).config.sizes
    assert {found[name].recipe for name in ("mine", "tiny", "small", "control")} == {"shift"}
    assert (found["plain"].recipe, found["solver"].recipe) == ("gpt2", "modern")


def test_the_default_study_crosses_its_text():
    crossed = (cell.labels for cell in Study({}).cells if cell.scores.is_crossed)
    controls = [("control-coin-flip", 400), ("control-linear-text", 400)]
    found = [(labels["corpus"], labels["steps"]) for labels in crossed]
    assert found == [("sotu", 300), ("sotu", 900), *controls]


def test_an_experiment_that_was_not_asked_for_refuses_nothing():
    config = {"sizes": {"tiny": {"width": 6}}, "grid": {"positions": ["learned"]}}
    loaded = Study(config)
    assert loaded.all_entries
    with pytest.raises(StudyError, match=r"`sizes\.tiny`: rotary"):
        list(loaded.answers("objectives"))


@pytest.mark.parametrize(
    "text, message",
    [
        ("trainng: {}", "`trainng` is not a known key. Did you mean `training`?"),
        ("corpora: [{name: a, Path: b}]", "`corpora[0].Path` is not a known key. Did you mean"),
        ("corpora: [{path: b}]", "`corpora[0].name` is missing"),
        ("corpora: [{name: a}]", "`corpora[0]` needs exactly one of"),
        ("corpora: {name: a}", "It must be a list"),
        ("corpora: [{name: a, path: no/such.txt}]", "corpus a, `path`: no file found"),
        ("corpora: [{name: a, dataset: b, format: csv}]", "`corpora[0].format` applies only"),
        ("corpora: [{name: a, path: b, encoding: hex}]", "It must be a Python codec for text"),
        ("corpora: [{name: a, path: b, splits: {train: c}}]", "`path` or `splits`, not both"),
        ("corpora: [{name: a, splits: {test: c}}]", "`corpora[0].splits.train` is missing"),
        ("corpora: [{name: a, splits: {train: c, dev: d}}]", "Use one of: train, validation"),
        ("sizes: {tiny: {layers: 256, width: 16384}}", "parameters, over the limit"),
        (MARKOV % "[[0.5, 0.495], [0.5, 0.5]]", "row 1 sums to 0.995"),
        ("corpora: [{name: a, dataset: b}, {name: A, dataset: c}]", "`corpora[1].name` repeats"),
        ("corpora: [{name: a, synthetic: {kind: markov}}]", "synthetic.transitions` is missing"),
        ("corpora: [{name: a, synthetic: {kind: ring, length: 4}}]", "does not apply to ring"),
        ("corpora: [{name: a, synthetic: {kind: ring, up: 0.9}}]", "at most 1"),
        (MARKOV % "[[0.5, 0.4], [0.5, 0.5]]", "row 1 sums to 0.9"),
        (MARKOV % "[[0.5, 0.5], [0, 1]]", "reached from state 2"),
        (MARKOV % "[[0.5, 0.5, 0], [0, 0.5, 0.5]]", "is not square"),
        ("controls: {corpora: [{name: a, path: b}]}", "`controls.corpora[0]` has no known answer"),
        ("study: ../up", "`study` is '../up'. It must be a name"),
        ("study: published", "reserved"),
        ("version: 3", "`version` is 3. It must be one of: 2."),
        ("version: true", "`version` is True"),
        ("1: 2", "`1` is not a known key"),
        (
            "sizes: {a b: {layers: 1, width: 2, heads: 1}}",
            "`sizes.a b` is 'a b'. It must be a name",
        ),
        ("sizes: {mine: {layers: 1, width: 2}}", "`sizes.mine.heads` is missing"),
        ('study: "a\\n"', "It must be a name"),
        ("corpora: [{name: a, synthetic: {kind: ring, ups: 1}}]", "Did you mean `up`?"),
        ("training: {learning_rate_scale: true}", "It must be a number above 0"),
        ("training: {learning_rate_scale: '1'}", "It must be a number above 0"),
        ("grid: {seeds: []}", "It must be a list of one or more"),
        ("grid: {steps: [1], settings: {training.steps: [2]}}", "twice"),
        ("grid: {positions: [rope]}", "`grid.positions[0]` is 'rope'. It must be one of: none,"),
        ("grid: {seeds: 3}", "`grid.seeds` is 3. It must be a list"),
        ("grid: {seeds: [1, 1]}", "without repeats"),
        ("grid: {sizes: [huge]}", "`grid.sizes` names huge"),
        ("training: {steps: 2.0}", "`training.steps` is 2.0. It must be a whole number"),
        ("training: {devices: 3}", "Make `training.batch_size` a multiple"),
        (f"grid: {{sizes: [tiny, small], seeds: {list(range(2000))}}}", "limit of 10000 pairs"),
        (f"grid: {{seeds: {list(range(5001))}}}", "crossed cell has two for each"),
        ("training:", "`training` is None. It must be a mapping"),
        ("statistics: {alpha: .nan}", "`statistics.alpha` is nan"),
        ("sizes: {tiny: {heads: 5}}", "`sizes.tiny`: width 32 cannot be shared among 5 heads"),
        ("sizes: {tiny: {width: 6, heads: 2}}", "`sizes.tiny`: rotary positions"),
        ("training: {objective: {kind: contrast}}", "`training.objective.weight` is missing"),
        ("training: {objective: {weight: 1}}", "`training.objective.weight` does not apply to nll"),
        ("training: {objective: {kind: Contrast}}", "It must be nll, contrast, divergence, or"),
        ("training: {objective: {kind: 'no_such:A', weight: 1}}", "Put no_such.py in the working"),
        (
            "{grid: {pairings: [standard]},"
            " training: {objective: {kind: contrast, weight: 1, unit: word}}}",
            "sotu with standard",
        ),
        ("objectives: {losses: [{kind: contrast, weights: [-1]}]}", "a number, 0 or more"),
        ("objectives: {losses: [{kind: divergence, order: 10, weights: [1]}]}", "the 9 tokens of"),
        ("objectives: {losses: [&a {kind: contrast, weights: [1]}, *a]}", "repeats contrast at"),
        ("reversal_curse: {syllables: 3}", "`reversal_curse.facts` needs more names"),
        ("reasoning_order: {lengths: [2]}", "a single step has no order"),
        ("training: {batch_tokens: 100}", "a multiple of the context 64"),
        ("reasoning_order: {size: huge}", "`reasoning_order.size` names huge"),
        ("reasoning_order: {modulus: 6}", "`reasoning_order.modulus` is 6"),
    ],
    ids=lambda value: value[:40],
)
def test_a_mistake_names_its_key(text, message):
    with pytest.raises(StudyError, match=re.escape(message)):
        study(text)


def test_a_sweep_varies_the_first_cell_and_a_unit_takes_the_pairings_it_allows():
    loaded = study("""
        reversal: word
        corpora: [{name: a, dataset: x}, {name: b, dataset: x, reversal: token}]
        grid: {sizes: [tiny], positions: [none, alibi], seeds: [0]}
        sweeps: [{corpora: [a], contexts: [8, 64], seeds: [1]}]
    """)
    assert {tuple(c.labels.values())[:5]: c.seeds for c in loaded.cells if not c.is_control} == {
        ("a", "symmetric", "tiny", "none", 64): [0, 1],
        ("a", "symmetric", "tiny", "none", 8): [1],
        ("a", "symmetric", "tiny", "alibi", 64): [0],
        ("b", "shared", "tiny", "none", 64): [0],
        ("b", "shared", "tiny", "alibi", 64): [0],
    }

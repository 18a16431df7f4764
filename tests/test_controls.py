"""The default study's controls, trained at their real settings."""

import math

import pytest

from reversal_invariance.corpus.synthetic.kinds import build_process, describe, generate
from reversal_invariance.measurement import losses
from reversal_invariance.study.design import Study
from reversal_invariance.tokenization.alignment import align
from reversal_invariance.tokenization.pairings import symbol_pair
from reversal_invariance.training.pair import train_pair
from reversal_invariance.training.run import Conditions
from reversal_invariance.verdicts.gaps import gap_table
from reversal_invariance.windows.files import read_windows, write_windows
from reversal_invariance.windows.packing import pack
from samples import scored_runs
from scoring import trained_and_scored

STUDY = Study({})


def train_control(name, folder, study=STUDY):
    (cell,) = (cell for cell in study.cells if cell.labels["corpus"] == name)
    run, context = cell.run, cell.run.architecture.context
    source = build_process(STUDY.base.sources[name].synthetic)
    texts = [row["text"] for row in generate(source, 1_000_000, seed=0)]
    pair = symbol_pair(describe(source)["alphabet"])
    parts = {"test": texts[:100], "validation": texts[100:110], "train": texts[110:]}
    splits = {s: [w for t in part for w in pack(pair, [t], context)] for s, part in parts.items()}
    manifest = folder / "manifest.json"
    write_windows(manifest, splits, context, align(pair, texts).permutation, pair.widths)
    windows = read_windows(manifest)
    # The fewest that give a verdict. A further seed only makes it surer.
    seeds = cell.seeds[:3]
    each = (Conditions(windows, run.training, run.curve, seed) for seed in seeds)
    pairs = [trained_and_scored(train_pair, run.architecture, c, cell.scores.windows) for c in each]
    runs = scored_runs(r | cell.labels | {"seed": s} for s, both in enumerate(pairs) for r in both)
    sums = losses.finished_sums(pairs)
    floors = list(losses.floors(sums, source, windows.sample("test", "forward", 8192), 0.05))
    return gap_table(runs, STUDY.config.statistics).row(0, named=True), floors, sums


@pytest.mark.parametrize(
    "name, recipe, verdict",
    [
        ("control-linear-mirror", "shift", "reversed easier"),
        pytest.param("control-linear", "modern", "forward easier", marks=pytest.mark.deployment),
    ],
)
def test_the_linear_language_is_easier_the_way_it_was_built(tmp_path, name, recipe, verdict):
    """The mirror only swaps a pair's two runs, so each recipe needs only one of the two."""
    study = Study({"sizes": {"control": {"recipe": recipe}}})
    gap, floors, _ = train_control(name, tmp_path, study)
    assert gap["verdict"] == verdict
    # The hard direction guesses one symbol more in each record: nine of sixteen, not eight.
    expected = [8 / 16 * math.log(5), 9 / 16 * math.log(5)]
    assert sorted(row["nats"] for row in floors) == pytest.approx(expected, rel=0.01)


def test_the_ring_has_a_direction_but_no_gap(tmp_path):
    gap, floors, sums = train_control("control-ring", tmp_path)
    assert gap["verdict"] == "equivalent"
    assert all(0 < row["excess"] < 0.005 for row in floors)
    recovered = losses.likelihood_ratio(sums[0], 0.05)["nats"]
    assert recovered == pytest.approx(0.4 * math.log(3), rel=0.05)

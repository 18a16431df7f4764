"""The work, time and intervals that a plan foretells, and curves for TensorBoard."""

import re
from collections import Counter

import numpy as np
import pytest
from scipy import stats
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import jobs
import smoke
from reversal_invariance.study import forecast
from reversal_invariance.study.design import Study
from reversal_invariance.study.effort import Efforts
from reversal_invariance.study.job import Job
from reversal_invariance.study.jobs import file_of
from reversal_invariance.study.needs import vocab_size
from reversal_invariance.tokenization.bpe import load_tokenizer


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_it_counts_the_values_that_snakemake_would_store(tmp_path):
    printed = smoke.run(smoke.command(tmp_path, "-n"))
    names = re.findall(r"^ +wildcards: job=(.+)$", printed, re.M)
    stored = [item.request for name in names for item in Job.read(file_of(name)).items]
    remaining = [request for request, _ in Efforts(smoke.study()).remaining()]
    assert stored and Counter(r.key for r in remaining) == Counter(r.key for r in stored)


def test_stored_runs_and_shared_steps_cost_nothing():
    def steps(study):
        efforts = Efforts(study).remaining()
        return sorted(effort.steps for request, effort in efforts if request.FOLDER == "runs")

    short, long = steps(ladder := jobs.tiny(grid={"steps": [12, 100]}))
    assert long - short == pytest.approx(2 * (100 - 6 - 12))
    jobs.scored(jobs.tiny())
    assert steps(ladder) == [long]


def test_time_follows_the_machine_and_its_cores():
    def seconds(slowness, cores):
        machine = object.__new__(forecast.Machine)
        machine.cores, machine._slowness = cores, {forecast._PLAIN_STEP: slowness}
        machine._plain, machine.gpu_jobs, machine._uses_gpu = slowness, 0, False
        return machine.seconds_for(study) - slowness * Efforts(study).of_ending()

    study = Study({})
    assert seconds(3, 2) == pytest.approx(3 * seconds(1, 2)) == pytest.approx(1.5 * seconds(1, 1))
    assert seconds(1, 1000) == seconds(1, 2000) > 0


def test_the_interval_to_expect_is_that_of_gaps_with_the_usual_spread_over_seeds_and_text():
    high = stats.t.ppf(0.95, 2) * np.sqrt(0.17**2 / 3 + 0.04**2)
    assert f"about ±{high:.2f} points" in forecast.expected_interval(3, 0.1)


@pytest.mark.parametrize("segmentation", ["space-before", "characters"])
def test_a_vocabulary_that_an_alphabet_enlarges_is_foretold(tmp_path, english, segmentation):
    alphabet = "".join(map(chr, range(0x4E00, 0x4F00)))
    (tmp_path / "a.txt").write_text("\n\n".join([*english[:50], alphabet]), encoding="utf-8")
    corpora = [{"name": "a", "path": "a.txt"}]
    study = jobs.tiny(corpora=corpora, tokenizer={"segmentation": segmentation})
    jobs.make(study, request := study.base.tokenizers("a"))
    made = load_tokenizer(study.store.file(request, "forward.json")).get_vocab_size()
    assert vocab_size(study.store, request) == 1 + made > 500


def test_tensorboard_gets_the_curves_and_decides_no_run(tmp_path):
    study = jobs.tiny(training={"tensorboard": True})
    (record,) = jobs.scored(study)
    for direction in ("forward", "reversed"):
        (board,) = tmp_path.glob(f"results/tiny/tensorboard/*/{direction}")
        events = EventAccumulator(str(board)).Reload().Scalars("validation/bits_per_byte")
        curve = {
            p["step"]: p["bits_per_byte"] for p in record["curves"] if p["direction"] == direction
        }
        assert {event.step: event.value for event in events} == pytest.approx(curve)
    plain = jobs.scored(jobs.tiny(study="plain"))
    assert plain[0]["runs"] == record["runs"] and not list(tmp_path.glob("results/plain/tensor*"))

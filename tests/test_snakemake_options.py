"""Snakemake's own options do what its manual says, or say why not."""

import re
import shutil
from pathlib import Path

import pytest

import jobs
import smoke
from jobs import tiny, weights_in
from reversal_invariance import Results
from reversal_invariance.study.job import Job
from reversal_invariance.study.jobs import file_of
from samples import ROOT
from smoke import TINY_GAPS as GAPS
from smoke import jobs_in, on_tiny

RUN = "sotu_exact_tiny_rotary_context_16"


def test_a_forced_job_says_that_it_trains_nothing_and_keeps_to_that(finished):
    (output,) = finished.glob("results/tiny/jobs/train_pair/*")
    # As the job's file is left where the job ran, and where its run has since been pruned.
    other = tiny(grid={"seeds": [1]})
    (name,) = jobs.plan_jobs(other, jobs.read_for(other.pairs()))
    shutil.copy(file_of(name), file_of(output.stem))
    assert Job.read(file_of(output.stem)).steps
    before, gaps = weights_in(finished), Path(GAPS).read_text()
    said = on_tiny(finished, GAPS, "--forcerun", "train_pair")
    assert "trains and measures nothing. To do that again, name another `study`" in said
    assert jobs_in(said) == {"train_pair": 1, "gap_tables": 1}
    assert weights_in(finished) == before and Path(GAPS).read_text() == gaps


def test_deleting_all_output_says_that_the_weights_stay_and_then_nothing_is_trained(finished):
    before, gaps = weights_in(finished), Path(GAPS).read_text()
    said = on_tiny(finished, GAPS, "--delete-all-output")
    assert "the weights stay" in said and "delete results/tiny." in said
    assert not Path(GAPS).exists()
    with pytest.raises(FileNotFoundError, match="Run it: what is stored is not trained again"):
        Results("results/tiny")
    assert set(jobs_in(on_tiny(finished, GAPS))) == {"open_study", "gap_tables"}
    assert weights_in(finished) == before and Path(GAPS).read_text() == gaps
    assert not Path("results/tiny/earlier").exists()


def test_the_dag_and_the_summary_name_finished_and_waiting_jobs_by_their_work(finished):
    more = {"grid": {"seeds": [0, 1]}}
    before = jobs.files_in("results")
    dag = on_tiny(finished, GAPS, "--dag", **more)
    names = dict(re.findall(rf'train_pair\\njob: {RUN}\S*_seed_(\d)\.\w{{8}}".*"rounded(.*)"', dag))
    assert names == {"0": ",dashed", "1": ""}
    assert re.search(r"cut_windows\\njob: sotu_exact_context_16\.", dag)
    summary = on_tiny(finished, GAPS, "--summary", **more)
    states = re.findall(rf"train_pair/{RUN}\S*_seed_(\d)\.\S+\t.*\t(.*)", summary)
    assert dict(states) == {"0": "no update", "1": "update pending"}
    assert jobs.files_in("results") == before


def test_every_target_has_a_description(tmp_path):
    lines = smoke.run(smoke.command(tmp_path, "--list-target-rules")).splitlines()
    described = dict(
        found.groups() for line in lines if (found := re.match(r"(\w+) \((.+)\)$", line))
    )
    assert {"all", "plan", "train", "tables", "prune", "pool_objectives"} <= set(described)
    assert not [line for line in lines if re.fullmatch(r"\w+", line)]


def test_the_limit_on_the_rate_of_jobs_is_kept(finished):
    """Two jobs that could start at once, of which the second must wait for its turn."""
    files = [f"results/tiny/corpora/sotu/{name}" for name in ("manifest.json", "forward")]
    files[1] += "/documents.parquet"
    said = on_tiny(finished, *files, "--max-jobs-per-timespan", "1/3s")
    assert "Job rate limit reached" in said and jobs_in(said) == {"copy_file": 2}


def test_the_rules_touch_nothing_private():
    for file in [ROOT / "Snakefile", *ROOT.glob("rules/*.smk")]:
        assert not re.findall(r"[\w)\]]\._\w+|import _\w+|setattr|__dict__", file.read_text()), file

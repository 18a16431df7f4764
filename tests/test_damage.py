"""A stored file that has changed stops its reader, and the message's advice mends the study."""

import re
import shutil
from pathlib import Path

import pytest

import jobs
import smoke
from jobs import tiny
from reversal_invariance import Results
from reversal_invariance.errors import StudyError
from reversal_invariance.outputs.gathering import gather
from reversal_invariance.study.work import trained_for

STORE = Path("results/tiny/store")


def change_a_digit(file):
    """The last one in the file."""
    data = bytearray(file.read_bytes())
    place = [*re.finditer(rb"\d", data)][-1].start()
    data[place] ^= 1
    file.write_bytes(data)


def cut_short(file):
    file.write_bytes(file.read_bytes()[:-40])


def follow(advice):
    shutil.rmtree(re.search(r"delete (\S+) and run the workflow again", advice)[1])


def read_everything():
    """Cuts new windows, trains a new seed, scores the stored run again, and reads its scores."""
    for changes in [{"grid": {"contexts": [8]}}, {"grid": {"seeds": [1]}}]:
        jobs.scored(tiny(training={"steps": 2}, **changes))
    jobs.scored(tiny(evaluation={"test_windows": 8}))
    jobs.scored(study := tiny())
    Results(study.paths.root).model()
    return gather(study, study.pairs(), ["runs"])


@pytest.mark.parametrize(
    "pattern, spoil",
    [
        ("scores/*/*/rows.json", change_a_digit),
        ("scores/*/*/checksums.json", change_a_digit),
        ("scores/*/*/checksums.json", Path.unlink),
        ("runs/*/run.json", change_a_digit),
        ("runs/*/forward.safetensors", cut_short),
        ("runs/*/forward.json", change_a_digit),
        ("windows/*/*/train.bin", change_a_digit),
        ("windows/*/*/test.bin", Path.unlink),
        ("windows/*/*/manifest.json", change_a_digit),
        ("tokenizers/*/forward.json", change_a_digit),
        ("tokenizers/*/alignment.json", change_a_digit),
        ("corpora/*/manifest.json", change_a_digit),
        ("corpora/*/documents.parquet", change_a_digit),
    ],
)
def test_a_damaged_file_is_named_and_the_advice_mends_it(finished, pattern, spoil):
    study = tiny()
    whole, files = gather(study, study.pairs(), ["runs"]), set(jobs.files_in(STORE))
    (file,) = STORE.glob(pattern)
    spoil(file)
    with pytest.raises(StudyError, match=rf"^{re.escape(str(file.parent))}/.*\.$") as caught:
        read_everything()
    assert file.name in str(caught.value) or file.name == "checksums.json"
    assert ("the target `train`" in str(caught.value)) == pattern.startswith("runs")
    follow(str(caught.value))
    jobs.fill(study, trained_for(study.pairs(), ()))
    assert read_everything() == whole and files <= set(jobs.files_in(STORE))


def test_a_value_that_is_copied_to_another_ones_place_is_never_used(finished):
    ours, theirs = tiny(), tiny(training={"steps": 13})
    jobs.scored(theirs)
    own, other = (study.store.folder(study.cells[0].scores, 0) for study in (ours, theirs))
    shutil.copytree(other, own, dirs_exist_ok=True)
    with pytest.raises(StudyError, match="made for other settings"):
        gather(ours, ours.pairs(), ["runs"])


def test_a_damaged_layout_file_is_not_taken_for_an_earlier_release(finished):
    tiny().store.marker.write_text("{")
    with pytest.raises(StudyError, match=r"layout\.json is damaged\. Restore it [^.]*\.$"):
        tiny().store.check_layout()


@pytest.mark.parametrize(
    "pattern, spoil",
    [("corpora/*/manifest.json", cut_short), ("windows/*/*/manifest.json", change_a_digit)],
)
def test_damage_found_as_the_dag_is_built_takes_one_line(finished, pattern, spoil):
    (file,) = STORE.glob(pattern)
    spoil(file)
    more = {"grid": {"seeds": [0, 1]}}
    output = smoke.on_tiny(finished, smoke.TINY_GAPS, "-n", succeeds=False, **more)
    (line,) = (line for line in output.splitlines() if str(file) in line)
    assert line.startswith(f"Error: {file} is not the file") and "Traceback" not in output
    follow(line)
    planned = smoke.jobs_in(smoke.on_tiny(finished, smoke.TINY_GAPS, "-n", **more))
    assert planned["split_corpus" if "corpora" in pattern else "cut_windows"] == 1

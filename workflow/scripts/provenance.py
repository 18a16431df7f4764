import json
from pathlib import Path

from reversal_invariance.outputs import provenance
from reversal_invariance.outputs.copies import manifest_of, used_corpora
from reversal_invariance.outputs.gathering import read_entries
from reversal_invariance.store.files import write_record, write_text
from reversal_invariance.store.requests import ScoreRequest
from reversal_invariance.study.command import run
from reversal_invariance.study.grid import CORPUS_SECTIONS
from reversal_invariance.study.merging import describe_parts
from reversal_invariance.study.outline import open_outline

_ROOT = Path(__file__).parents[2]


def main(outline: Path) -> None:
    """Record the whole config, the code, the inputs, and the software and hardware of the jobs."""
    study = open_outline(outline)
    write_text(Path(study.paths.config), json.dumps(study.resolved, indent=1) + "\n")
    corpora = {}
    for name, variant in used_corpora(study, CORPUS_SECTIONS):
        level = study.grid.level(variant, name, sections=CORPUS_SECTIONS)
        corpora[str(Path(name, level))] = manifest_of(study, variant.corpus(name))
    record = {
        "config": study.resolved,
        "code": provenance.describe_code(_ROOT),
        "inputs": {n: {"sha256": c["sha256"], "files": c["files"]} for n, c in corpora.items()},
        "corpus_jobs": provenance.tally_environments(corpora.values()),
        "training_jobs": provenance.tally_environments(read_entries(study, study.own_scores())),
        "parts": list(describe_parts(study)),
        "packages": provenance.describe_packages(),
    }
    scores = (entry.request for entry in study.own_scores())
    runs = (each.run for each in scores if isinstance(each, ScoreRequest))
    external = (run.windows.tokenizers.external for run in runs if run.windows)
    record["tokenizers"] = provenance.describe_downloads(study, external)
    record |= provenance.describe_pretrained(study)
    write_record(Path(study.paths.provenance), record)


if __name__ == "__main__":
    run(main)

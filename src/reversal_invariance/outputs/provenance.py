"""Which code made a study, from what, and where."""

import json
from collections import Counter
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from reversal_invariance.measurement.requests import PretrainedRequest, ScoreRequest
from reversal_invariance.outputs.copies import manifest_of, used_corpora
from reversal_invariance.outputs.gathering import read_entries
from reversal_invariance.store.downloads import Download, DownloadRequest
from reversal_invariance.store.files import Record, write_record, write_text
from reversal_invariance.study.design import Study
from reversal_invariance.study.grid import CORPUS_SECTIONS
from reversal_invariance.study.merging import describe_parts
from reversal_invariance.study.source_code import describe_code


def describe_packages() -> dict[str, str]:
    return dict(sorted((found.name.lower(), found.version) for found in metadata.distributions()))


def tally_environments(records: Iterable[Record]) -> list[Record]:
    counts = Counter(json.dumps(record["environment"]) for record in records)
    return [{"jobs": count} | json.loads(text) for text, count in counts.most_common()]


def describe_downloads(study: Study, requests: Iterable[DownloadRequest | None]) -> list[Record]:
    """Each one's commit on the hub, and the SHA-256 of its files."""
    distinct = {(request.place, request.key): request for request in requests if request}
    return [{"source": r.place} | Download(study.store, r).manifest for r in distinct.values()]


def describe_pretrained(study: Study) -> Record:
    entries = list(study.pretrained())
    scored = [entry.request for entry in entries if isinstance(entry.request, PretrainedRequest)]
    manifests = {r.corpus.source.name: study.store.manifest(r.corpus) for r in scored}
    return {
        "pretrained": describe_downloads(study, (d for each in scored for d in each.downloads)),
        "pretrained_inputs": {name: m["sha256"] for name, m in manifests.items()},
        "pretrained_jobs": tally_environments(read_entries(study, entries)),
    }


def write(study: Study) -> None:
    """Record the whole config, the code, the inputs, and the software and hardware of the jobs."""
    write_text(Path(study.paths.config), json.dumps(study.resolved, indent=1) + "\n")
    corpora = {}
    for name, variant in used_corpora(study, CORPUS_SECTIONS):
        level = study.grid.level(variant, name, sections=CORPUS_SECTIONS)
        corpora[str(Path(name, level))] = manifest_of(study, variant.corpus(name))
    scores = study.own_scores()
    runs = (entry.request.run for entry in scores if isinstance(entry.request, ScoreRequest))
    external = (run.windows.tokenizers.external for run in runs if run.windows)
    record = {
        "config": study.resolved,
        "code": describe_code(),
        "inputs": {n: {"sha256": c["sha256"], "files": c["files"]} for n, c in corpora.items()},
        "corpus_jobs": tally_environments(corpora.values()),
        "training_jobs": tally_environments(read_entries(study, scores)),
        "parts": list(describe_parts(study)),
        "packages": describe_packages(),
        "tokenizers": describe_downloads(study, external),
    }
    write_record(Path(study.paths.provenance), record | describe_pretrained(study))

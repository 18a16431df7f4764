"""Which code made a study, from what, and where."""

import json
import subprocess
from collections import Counter
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from reversal_invariance import __version__
from reversal_invariance.outputs.gathering import read_entries
from reversal_invariance.store.digest import files_digest
from reversal_invariance.store.downloads import Download
from reversal_invariance.store.files import Record, read_record
from reversal_invariance.store.requests import MANIFEST, DownloadRequest, PretrainedRequest
from reversal_invariance.study.design import Study

_NAME = "reversal-invariance"


def workflow_digest(root: Path) -> str:
    """The same for a checkout and for the wheel built from it."""
    patterns: tuple[str, ...] = (
        "Snakefile",
        "rules/*.smk",
        "workflow/scripts/*.py",
        "workflow/report/**/*.*",
    )
    patterns += ("src/**/*.py", "src/**/templates/*")
    return files_digest(file for pattern in patterns for file in root.glob(pattern))


def _commit(root: Path) -> str | None:
    """Of a checkout, with `-dirty` if it has changes, or of an installation from a git URL."""
    if (root / ".git").exists():
        command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
        return subprocess.run(command, cwd=root, capture_output=True, text=True).stdout.strip()
    installed = next(iter(metadata.distributions(name=_NAME, path=[str(root.parent)])), None)
    origin = json.loads((installed and installed.read_text("direct_url.json")) or "{}")
    commit: str | None = origin.get("vcs_info", {}).get("commit_id")
    return commit


def describe_code(root: Path) -> Record:
    return {"version": __version__, "commit": _commit(root), "digest": workflow_digest(root)}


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
    manifests = {r.corpus.source.name: study.store.file(r.corpus, MANIFEST) for r in scored}
    return {
        "pretrained": describe_downloads(study, (d for each in scored for d in each.downloads)),
        "pretrained_inputs": {name: read_record(m)["sha256"] for name, m in manifests.items()},
        "pretrained_jobs": tally_environments(read_entries(study, entries)),
    }

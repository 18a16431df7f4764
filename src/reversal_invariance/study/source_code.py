"""Which code this is."""

import hashlib
import json
import re
import subprocess
from importlib import metadata
from pathlib import Path

from reversal_invariance import SNAKEFILE, __version__
from reversal_invariance.store.files import Record

ROOT = Path(SNAKEFILE).parent
_NAME = "reversal-invariance"
_CODE = ("Snakefile", "rules/*.smk", "src/**/*.py")
_TEXTS = ("workflow/report/**/*.*", "src/**/templates/*")
# A text, which stays as it is, or else a line's end with the comments and empty lines around it.
_TEXT_OR_COMMENTS = re.compile(
    rb"""(\"{3}(?:[^\\]|\\.)*?\"{3}|'{3}(?:[^\\]|\\.)*?'{3}"""
    rb"""|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')"""
    rb"|(?:[ \t\r]*+(?:#[^\n]*)?\n)+",
    re.DOTALL,
)


def _without_comments(code: bytes) -> bytes:
    return _TEXT_OR_COMMENTS.sub(lambda found: found[1] or b"\n", code + b"\n").strip()


def source_digest(root: Path = ROOT) -> str:
    """The same for a checkout and for the wheel built from it. Comments do not count."""
    contents = [_without_comments(f.read_bytes()) for place in _CODE for f in root.glob(place)]
    contents += [file.read_bytes() for place in _TEXTS for file in root.glob(place)]
    digests = sorted(hashlib.sha256(content).digest() for content in contents)
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16]


def _commit() -> str | None:
    """Of a checkout, with `-dirty` if it has changes, or of an installation from a git URL."""
    if (ROOT / ".git").exists():
        command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
        return subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout.strip()
    installed = next(iter(metadata.distributions(name=_NAME, path=[str(ROOT.parent)])), None)
    origin = json.loads((installed and installed.read_text("direct_url.json")) or "{}")
    commit: str | None = origin.get("vcs_info", {}).get("commit_id")
    return commit


def describe_code() -> Record:
    return {"version": __version__, "commit": _commit(), "digest": source_digest()}

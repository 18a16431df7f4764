"""Fingerprints of files and of plain data. They depend on contents alone."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

# Among a million keys, two agree by chance less than once in 10¹² times.
_KEY_DIGITS = 20


def key_of(data: Any) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:_KEY_DIGITS]


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_digest(files: Iterable[Path]) -> str:
    """The same in whatever order they come, and wherever they lie."""
    digests = sorted(bytes.fromhex(sha256_of(file)) for file in files)
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16]

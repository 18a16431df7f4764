"""Fingerprints of code, so that editing it reruns the right jobs."""

import ast
import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parent


@cache
def _imports(file: Path) -> set[Path]:
    names = []
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{node.module}", *(f"{node.module}.{alias.name}" for alias in node.names)]
    ours = (name.split(".") for name in names if name.startswith(f"{_PACKAGE.name}."))
    paths = (_PACKAGE.parent.joinpath(*parts).with_suffix(".py") for parts in ours)
    return {path for path in paths if path.is_file()}


def modules_of(script: Path) -> set[Path]:
    """The script, and every module of this package that it imports, directly or not."""
    found, pending = set(), [script]
    while pending:
        file = pending.pop()
        if file not in found:
            found.add(file)
            pending += _imports(file)
    return found


def files_digest(files: Iterable[Path]) -> str:
    """Depends on contents alone, so moving the checkout reruns nothing."""
    digests = sorted(hashlib.sha256(file.read_bytes()).digest() for file in files)
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16]

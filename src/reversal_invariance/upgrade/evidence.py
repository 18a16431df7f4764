"""How the files of release 0.1.0 were made. They do not say so themselves."""

import ast
import base64
import csv
import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from reversal_invariance.corpus.content import content_of
from reversal_invariance.corpus.reading.selection import Selection
from reversal_invariance.corpus.reading.streams import File
from reversal_invariance.corpus.settings import Source
from reversal_invariance.models.settings import Architecture
from reversal_invariance.models.user_code import module_file
from reversal_invariance.store.digest import files_digest
from reversal_invariance.store.files import Record, read_record
from reversal_invariance.store.keys import implied
from reversal_invariance.tokenization.requests import TokenizerRequest
from reversal_invariance.training.objectives.register import NLL, OBJECTIVES
from reversal_invariance.training.objectives.settings import ObjectiveSettings
from reversal_invariance.training.requests import RunRequest
from reversal_invariance.training.settings import Training

_METADATA = Path(".snakemake/metadata")


class Metadata:
    """What Snakemake noted of the job that wrote a file: its params, and when it ended."""

    def __init__(self, file: Path) -> None:
        self._params: list[Record] = []
        self.ended: float | None = None
        with suppress(OSError, ValueError):
            name = base64.urlsafe_b64encode(str(file).encode()).decode()
            record = json.loads((_METADATA / name).read_bytes())
            self.ended = record.get("endtime")
            params = map(ast.literal_eval, record.get("params", []))
            self._params = [json.loads(p) for p in params if str(p).startswith("{")]

    def having(self, key: str) -> Record | None:
        return next((param for param in self._params if key in param), None)

    def denies(self, key: str, settings: Any) -> bool:
        noted, kind = self.having(key), type(settings)
        return noted is not None and kind(**implied(kind) | noted) != settings


def module_digest(objective: ObjectiveSettings) -> str:
    """Of a user's module, comments and all."""
    if objective.kind in OBJECTIVES:
        return ""
    return files_digest([module_file(objective.kind, "training.objective")])


def is_job_of(metadata: Metadata, run: RunRequest) -> bool:
    job = metadata.having("architecture")
    assert job
    objective = dict(job["training"]["objective"])
    if objective.pop("source") != module_digest(run.training.objective):
        return False
    objective["weight"] = None if objective["kind"] == NLL else objective["weight"]
    known = {"objective": ObjectiveSettings(**objective), "schedule": "fitted"}
    training = Training(**job["training"] | known)
    noted = replace(run, architecture=Architecture(**job["architecture"]), training=training)
    task = run.task.settings if run.task else {}
    return noted.key == run.key and (not task or metadata.having(next(iter(task))) == task)


def content_in(manifest: Record) -> str:
    digests = {Path(name): digest for name, digest in manifest["files"].items()}
    return content_of({"": Selection(list(map(File, digests)))}, digests) if digests else ""


def is_source_of(manifest: Record, tokenizers: TokenizerRequest) -> bool:
    corpus = tokenizers.corpus
    noted = replace(corpus, source=Source(**manifest["source"]), content=content_in(manifest))
    return noted.key == corpus.key


def data_is_denied(corpus: Metadata, tokenizer: Metadata, request: TokenizerRequest) -> bool:
    learned = not request.corpus.source.synthetic
    return corpus.denies("validation", request.corpus.split) or (
        learned and tokenizer.denies("vocab_size", request.settings)
    )


class Tabulated:
    """What the tables and provenance.json hold. config.json was written along with them."""

    def __init__(self, root: Path) -> None:
        self._numbers: set[float | None] = set()
        for pattern in ("*runs.csv", "twins.csv", "learning_rates.csv"):
            for table in root.glob(f"tables/{pattern}"):
                with table.open(encoding="utf-8", newline="") as lines:
                    cells = (
                        row.get("bits_per_byte", row.get("value")) for row in csv.DictReader(lines)
                    )
                    self._numbers |= {float(cell) if cell else None for cell in cells}
        provenance = root / "provenance.json"
        self._inputs = read_record(provenance)["inputs"] if provenance.exists() else {}

    def has_rows(self, rows: list[Record]) -> bool:
        return all(row.get("bits_per_byte", row.get("value")) in self._numbers for row in rows)

    def has_text(self, manifest: Record) -> bool:
        return bool(self._inputs.get(manifest["corpus"], {}).get("sha256") == manifest["sha256"])

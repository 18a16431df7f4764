"""Where the store keeps each value, and the records of rows that jobs leave there."""

from pathlib import Path

from reversal_invariance.errors import DamagedError, StudyError
from reversal_invariance.store.files import Record, read_record, write_record
from reversal_invariance.store.requests import MANIFEST, ROWS, Request, RunRequest, ScoreRequest

# Of the folder as a whole. Version 1, of release 0.1.0, had no store.
LAYOUT = 2


class Store:
    """The folder `store` of a study. Paths are text, of which a DAG needs thousands."""

    def __init__(self, study: str | Path) -> None:
        self.root = f"{study}/store"
        self.marker = Path(self.root, "layout.json")
        self.runs = Path(self.root, "runs")
        self.checkpoints = Path(self.root, "checkpoints")
        self.trunks = Path(self.root, "trunks")
        self.outlines = Path(self.root, "outlines")
        self.boards = Path(study, "tensorboard")

    def check_layout(self) -> None:
        if self.marker.exists() and (found := read_record(self.marker).get("layout")) != LAYOUT:
            raise StudyError(
                f"{self.root} has layout {found}, and this release reads up to {LAYOUT}. "
                "Use the release that wrote it."
            )

    def patterns(self, kind: type[Request], key: str = "{key}") -> list[str]:
        return [f"{self.root}/{kind.FOLDER}/{key}/{name}" for name in kind.FILES]

    def files(self, request: Request) -> list[str]:
        return self.patterns(type(request), request.key)

    def file(self, request: Request, name: str = ROWS) -> Path:
        return Path(self.root, request.FOLDER, request.key, name)

    def sources_of(self, run: RunRequest) -> list[str]:
        """Its family's vetting, its windows, and the files that those are checked against."""
        vetted = self.files(run.vetting) if run.vetting else []
        if not run.windows:
            return vetted
        tokenizers = run.windows.tokenizers
        manifest = str(self.file(tokenizers.corpus, MANIFEST))
        return [*vetted, *self.files(run.windows), *self.files(tokenizers), manifest]

    def passages_of(self, scores: ScoreRequest) -> list[str]:
        return self.files(scores.passages) if scores.passages else []

    def receipt_pattern(self, kind: str, key: str = "{key}", seed: object = "{seed}") -> str:
        return f"{self.root}/{RunRequest.FOLDER}/{kind}/{key}/seed{seed}/receipt.json"

    def receipt(self, run: RunRequest, seed: int) -> str:
        return self.receipt_pattern(run.kind, run.key, seed)

    def scores_pattern(self, key: str = "{key}", seed: object = "{seed}") -> str:
        return f"{self.root}/{ScoreRequest.FOLDER}/{key}/seed{seed}/{ROWS}"

    def rows(self, request: Request, seed: int | None = None) -> str:
        """Only scores take a seed."""
        if seed is None:
            return f"{self.root}/{request.FOLDER}/{request.key}/{ROWS}"
        return self.scores_pattern(request.key, seed)

    def write_rows(self, request: Request, record: Record, seed: int | None = None) -> None:
        """`record` holds rows by table. The config's names are not in it."""
        write_record(Path(self.rows(request, seed)), {"request": [request.key, seed]} | record)

    def read_rows(self, request: Request, seed: int | None = None) -> Record:
        record = read_record(path := Path(self.rows(request, seed)))
        if record.pop("request", None) != [request.key, seed]:
            raise DamagedError(
                path, fault="was made for other settings than those it is filed under"
            )
        return record

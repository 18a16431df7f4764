"""The rows of stored records, under the names that the config gives."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from reversal_invariance.corpus.settings import opposite
from reversal_invariance.errors import DamagedError, StudyError
from reversal_invariance.measurement.requests import ScoreRequest
from reversal_invariance.store.files import Record
from reversal_invariance.study.design import Entry, Study
from reversal_invariance.tokenization.settings import MIRRORED_PAIRINGS
from reversal_invariance.verdicts.register import TABLES


def _by_corpus(row: Record) -> Record:
    """A run's `direction` and `tokenizer`, as the corpus has them and not as its pair does."""
    if not row.get("tokenizer"):
        return row
    if row["pairing"] not in MIRRORED_PAIRINGS:
        return row | {"tokenizer": row["direction"]}
    if row["tokenizer"] == "reversed":
        return row | {"direction": opposite(row["direction"])}
    return row


def labelled(record: Record, labels: Record) -> Record:
    return {
        name: [_by_corpus(row | labels) for row in rows]
        if name in TABLES or name == "answers"
        else rows
        for name, rows in record.items()
    }


def _of_other_text(study: Study, scores: Path) -> StudyError:
    fault = "scores a run on other text than the study now has"
    if not study.paths.parts.exists():
        return DamagedError(scores, fault=fault)
    # All else that came in that part is as wrong, and nothing else would show it.
    return StudyError(
        f"{scores} {fault}. Remove the part that it came in from {study.paths.parts}, delete "
        f"every folder in {study.store.root} but `runs`, and run the workflow again."
    )


def read_entries(study: Study, entries: Iterable[Entry]) -> Iterator[Record]:
    """Refuses a record that other text has outdated."""
    for request, labels, seed in entries:
        record = study.store.read_rows(request, seed)
        windows = request.run.windows if isinstance(request, ScoreRequest) else None
        if windows and windows.digest_in(study.store) not in (None, record["windows"]):
            raise _of_other_text(study, study.store.folder(request, seed))
        yield labelled(record, labels)


def gather(
    study: Study, entries: Iterable[Entry], tables: Iterable[str]
) -> dict[str, list[Record]]:
    found: dict[str, list[Record]] = {name: [] for name in tables}
    for record in read_entries(study, entries):
        for name, rows in found.items():
            # No table has the sums, which are most of a record.
            rows += ({k: v for k, v in row.items() if k != "sums"} for row in record.get(name, ()))
    return found

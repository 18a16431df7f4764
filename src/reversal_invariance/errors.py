"""The errors that users are meant to see."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class StudyError(Exception):
    """A problem the user can mend. The message names the cause and the remedy."""


class DamagedError(StudyError):
    """A stored file is not what was written. `whole` is what must go with it."""

    def __init__(
        self, path: Path, whole: Path | None = None, fault: str = "is damaged", advice: str = ""
    ) -> None:
        super().__init__(
            f"{path} {fault}. Restore it from a copy, or delete {whole or 'it'} and run the "
            f"workflow again, which makes it anew. {advice}".strip()
        )


class StoppedError(StudyError):
    """A signal has asked the job to end, and its run is saved."""


class UpgradeNeededError(StudyError):
    def __init__(self, what: object, options: str = "--configfile YOUR_CONFIG") -> None:
        super().__init__(
            f"{what} is from an earlier release. Nothing was changed. To go on with all its "
            f"finished runs, first run this once: reversal-invariance upgrade {options}"
        )


@contextmanager
def explained(heading: str = "Error") -> Iterator[None]:
    """End the program with the message, and no traceback."""
    try:
        yield
    except StudyError as error:
        sys.exit(f"{heading}: {error}")

"""What is imported late: registered units, and the optional dependencies."""

import importlib.util
import pkgutil
from typing import Any

from reversal_invariance.errors import StudyError

TRANSFORMERS, TENSORBOARD = "transformers==5.17.0", "tensorboard==2.22.0"


def load(place: str) -> Any:
    """What `package.module:name` of this library stands for.

    Registers name their units as text, so that building the DAG imports nothing heavy.
    """
    return pkgutil.resolve_name(f"{__package__}.{place}")


def _require(pin: str, purpose: str) -> None:
    """Tells without importing it, which takes seconds."""
    if not importlib.util.find_spec(name := pin.partition("=")[0]):
        raise StudyError(
            f"{purpose} needs the package `{name}`. Install it with `pip install {pin}`, or "
            f"install this project with its extra `[{name}]`."
        )


def require_transformers(purpose: str) -> None:
    _require(TRANSFORMERS, purpose)


def require_tensorboard() -> None:
    _require(TENSORBOARD, "`training.tensorboard`")

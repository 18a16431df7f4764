"""The checks on single entries of a config that its schema cannot make."""

import importlib.util
from collections.abc import Collection
from pathlib import Path

from reversal_invariance.corpus.settings import Source
from reversal_invariance.digest import files_digest
from reversal_invariance.errors import StudyError
from reversal_invariance.model.settings import Architecture
from reversal_invariance.objectives.settings import KEYS, NLL, Loss, look_in_working_folder
from reversal_invariance.study.schema import Config
from reversal_invariance.synthetic.settings import complete

# The keys that only one kind of source takes.
_SOURCE_KEYS = {
    "package": (),
    "synthetic": (),
    "path": ("encoding", "delimiter", "documents"),
    "dataset": ("config", "split", "revision", "streaming"),
}


def source_of(entry: Config, key: str) -> Source:
    kinds = [kind for kind in _SOURCE_KEYS if kind in entry]
    if len(kinds) != 1:
        raise StudyError(f"`{key}` needs exactly one of: {', '.join(_SOURCE_KEYS)}.")
    for kind, names in _SOURCE_KEYS.items():
        for name in names:
            if name in entry and kind not in entry:
                raise StudyError(f"`{key}.{name}` applies only with `{kind}`. Remove it.")
    if "synthetic" in entry:
        if entry.get("reversal", "codepoint") != "codepoint":
            raise StudyError(f"`{key}.reversal`: a synthetic source has only symbols. Remove it.")
        entry = entry | {"synthetic": complete(entry["synthetic"], f"{key}.synthetic")}
    return Source(**{name: value for name, value in entry.items() if name != "reversal"})


def _module_file(kind: str, key: str) -> Path:
    """Where `module:Class` is defined, found without running the module."""
    name = kind.partition(":")[0]
    look_in_working_folder()
    try:
        found = importlib.util.find_spec(name)
    except ModuleNotFoundError:
        found = None
    if not (found and found.has_location and found.origin):
        raise StudyError(
            f"`{key}.kind`: there is no module {name}. Put {name.replace('.', '/')}.py in the "
            "working folder, or install it."
        )
    return Path(found.origin)


def _check_keys(entry: Config, key: str) -> None:
    kind = entry["kind"]
    for name in entry.keys() - {"kind", *KEYS.get(kind, entry)}:
        raise StudyError(f"`{key}.{name}` does not apply to {kind}. Remove it.")
    if kind != NLL and "weight" not in entry:
        raise StudyError(f"`{key}.weight` is missing. Say how much the term of {kind} counts.")


def loss_of(entry: Config, key: str) -> Loss:
    _check_keys(entry, key)
    if entry["kind"] in KEYS:
        return Loss(**entry)
    return Loss(**entry, source=files_digest([_module_file(entry["kind"], key)]))


def check_defined(name: str, defined: Collection[str], section: str, key: str) -> None:
    if name not in defined:
        raise StudyError(
            f"`{key}` names {name}, which `{section}` does not define. "
            f"Define it there, or use one of: {', '.join(defined)}."
        )


def check_shape(shape: Architecture, size: str) -> None:
    if shape.width % shape.heads:
        raise StudyError(
            f"`sizes.{size}`: width {shape.width} cannot be shared among {shape.heads} heads. "
            "Make `width` a multiple of `heads`."
        )
    paired = {"rotary": shape.head_width, "sinusoidal": shape.width}.get(shape.positions, 0)
    if paired % 2:
        raise StudyError(
            f"`sizes.{size}`: {shape.positions} positions use coordinates in pairs. "
            "Make `width` a multiple of twice `heads`."
        )

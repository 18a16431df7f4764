"""How a setting is declared: once, as a field of a dataclass, with its limits and meaning.

    steps: Annotated[Steps, Setting("Optimiser steps in each run.")] = 300

The checks, the schema, the manual's tables, the axis and the run's identity all follow from that.
pydantic reads the declarations, but they do not import it, so training needs only torch.
"""

import dataclasses
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Any, TypeVar, get_args, get_type_hints

_Item = TypeVar("_Item")
_Schema = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Setting:
    """What a field means."""

    meaning: str
    # Why it decides nothing that is stored for a run. Such a setting is no axis and in no key.
    no_axis: str = ""

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> _Schema:
        found: _Schema = handler(schema)
        return found | {"description": self.meaning}


class Limit:
    """The values that a field may take. `wanted` completes the sentence "It must be ..."."""

    def __init__(
        self, wanted: str, test: Callable[[Any], bool] | None = None, **constraints: Any
    ) -> None:
        self._wanted, self._test, self._constraints = wanted, test, constraints

    def _tested(self, value: Any) -> Any:
        if self._test and not self._test(value):
            raise ValueError(self._wanted)
        return value

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        schema = handler(source) | {"strict": True} | self._constraints
        return core_schema.no_info_after_validator_function(self._tested, schema)

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> _Schema:
        found: _Schema = handler(schema)
        return found | {"x-wanted": self._wanted}


class OneOf(Limit):
    def __init__(self, names: Collection[Any]) -> None:
        super().__init__(f"one of: {', '.join(map(str, names))}", names.__contains__)
        self._names = list(names)

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> _Schema:
        return super().__get_pydantic_json_schema__(schema, handler) | {"enum": self._names}


def whole(lowest: int, highest: int | None = None) -> Limit:
    if highest is None:
        return Limit(f"a whole number, {lowest} or more", ge=lowest)
    return Limit(f"a whole number from {lowest} to {highest}", ge=lowest, le=highest)


def number(wanted: str, **bounds: Any) -> Limit:
    return Limit(wanted, allow_inf_nan=False, **bounds)


def _distinct(values: list[Any]) -> bool:
    return len(set(map(repr, values))) == len(values)


NAME = r"^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$"
NAME_WANTED = (
    "a name of at most 64 ASCII letters, digits, `.`, `_` and `-` that starts with a letter or "
    "digit (quote a number)"
)

Name = Annotated[str, Limit(NAME_WANTED, pattern=NAME)]
Text = Annotated[str, Limit("text (quote a number)", min_length=1)]
Flag = Annotated[bool, Limit("true or false")]
Count = Annotated[int, whole(1)]
BatchSize = Annotated[int, whole(1, 1_000_000)]
Seed = Annotated[int, whole(0, 2**32 - 1)]
Order = Annotated[int, whole(2, 12)]
Positive = Annotated[float, number("a number above 0, such as 0.5", gt=0)]
Share = Annotated[float, number("a number above 0 and below 0.5", gt=0, lt=0.5)]
Probability = Annotated[float, number("a number from 0 to 1", ge=0, le=1)]
Megabytes = Annotated[float, number("a number above 0 and at most 1000", gt=0, le=1000)]
Values = Annotated[
    list[_Item],
    Limit("a list of one or more values without repeats, such as [a, b]", _distinct, min_length=1),
]


def listed(*values: _Item) -> list[_Item]:
    """A list as a field's default."""
    return field(default_factory=lambda: list(values))


@cache
def _declared(kind: Any) -> dict[str, Setting]:
    hints = get_type_hints(kind, include_extras=True).items()
    return {name: p for name, hint in hints for p in get_args(hint) if isinstance(p, Setting)}


def setting_of(section: object, name: str) -> Setting | None:
    """None for a plain section, and for a field that is no key of the config."""
    kind: Any = type(section)
    return _declared(kind).get(name)


def changed(settings: Any) -> dict[str, Any]:
    """The fields of a dataclass that are not at their defaults."""

    def default(entry: dataclasses.Field[Any]) -> Any:
        factory = entry.default_factory
        return entry.default if factory is dataclasses.MISSING else factory()

    fields = dataclasses.fields(settings)
    return {f.name: value for f in fields if (value := getattr(settings, f.name)) != default(f)}

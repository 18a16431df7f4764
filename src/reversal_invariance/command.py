"""Turns a script's `main` function into a command line."""

import argparse
import dataclasses
import inspect
import json
import sys
from collections.abc import Callable
from typing import Any, get_args, get_origin

from reversal_invariance.errors import StudyError


def _built(kind: Any, value: Any) -> Any:
    if not (isinstance(kind, type) and dataclasses.is_dataclass(kind)):
        return value
    kinds = {field.name: field.type for field in dataclasses.fields(kind)}
    return kind(**{name: _built(kinds.get(name), part) for name, part in value.items()})


def _parser_of(kind: Any) -> Callable[[str], Any]:
    def settings(text: str) -> Any:
        return _built(kind, json.loads(text))

    return settings if dataclasses.is_dataclass(kind) or get_origin(kind) is dict else kind


def run(main: Callable[..., None]) -> None:
    """Offer each parameter of `main` as an option. Settings objects are given as JSON."""
    parser = argparse.ArgumentParser(description=main.__doc__)
    for name, parameter in inspect.signature(main).parameters.items():
        kind, flag = parameter.annotation, "--" + name.replace("_", "-")
        if get_origin(kind) is list:
            parser.add_argument(flag, type=_parser_of(get_args(kind)[0]), nargs="*", default=[])
        else:
            parser.add_argument(flag, type=_parser_of(kind), required=True)
    try:
        main(**vars(parser.parse_args()))
    except StudyError as error:
        sys.exit(f"Error: {error}")

"""Turns a script's `main` function into a command line."""

import sys
from collections.abc import Callable
from typing import Any

from pydantic import TypeAdapter

from reversal_invariance.errors import StudyError


def run(main: Callable[..., None]) -> None:
    """Call `main` with the arguments in one JSON object, as its annotations read them."""
    if len(sys.argv) != 2 or sys.argv[1] in ("-h", "--help"):
        names = ", ".join(name for name in main.__annotations__ if name != "return")
        print(f"usage: {sys.argv[0]} JSON\n\n{main.__doc__}\nThe object's keys: {names}.")
        return
    function: Any = main
    try:
        TypeAdapter(function).validate_json(sys.argv[1])
    except StudyError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)

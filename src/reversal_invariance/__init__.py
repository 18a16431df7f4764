"""An experiment on whether language-model training can tell text from its reversal.

The workflow is the interface. Of this package, only the names in `__all__` are public.
"""

import importlib
from pathlib import Path
from typing import Any

__all__ = ["SNAKEFILE", "Network", "Objective", "Results", "__version__", "estimate_divergence"]
__version__ = "0.3.0"

# A wheel puts a copy of the checkout's workflow beside the package.
_PARENT = Path(__file__).parent.parent
_ROOT = _PARENT.parent if _PARENT.name == "src" else _PARENT / "reversal_invariance_workflow"

SNAKEFILE = str(_ROOT / "Snakefile")

# Imported on first use, so that building the DAG loads neither torch nor polars.
_HOMES = {
    "Network": "models.network",
    "Objective": "training.objectives.objective",
    "Results": "api.results",
    "estimate_divergence": "api.divergence",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)

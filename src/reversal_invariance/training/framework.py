"""Lightning, imported without the optional packages that it would load and training never uses.

Lightning's torchmetrics imports each of them that is installed, which takes seconds.
"""

from lightning_utilities.core import imports

_UNUSED = ("transformers", "rich", "scipy", "matplotlib")
_Requirement = imports.RequirementCache
_is_installed = imports.package_available


class _UsedRequirement(_Requirement):
    def __bool__(self) -> bool:
        return not (self.requirement or "").startswith(_UNUSED) and super().__bool__()


def _is_used(package_name: str) -> bool:
    return package_name not in _UNUSED and _is_installed(package_name)


imports.RequirementCache = _UsedRequirement  # type: ignore[misc]
imports.package_available = _is_used  # type: ignore[assignment]
try:
    import lightning.pytorch as pl
    from lightning.pytorch.loggers import TensorBoardLogger
    from lightning.pytorch.plugins.environments import LightningEnvironment
    from lightning.pytorch.strategies import DDPStrategy
    from lightning.pytorch.utilities.exceptions import SIGTERMException
finally:
    imports.RequirementCache = _Requirement  # type: ignore[misc]
    imports.package_available = _is_installed

__all__ = ["DDPStrategy", "LightningEnvironment", "SIGTERMException", "TensorBoardLogger", "pl"]

"""Lightning, imported without the optional packages that it would load and training never uses.

Wherever `transformers` is installed, Lightning's torchmetrics imports it, which takes seconds.
"""

from lightning_utilities.core import imports

_UNUSED = ("transformers", "rich")
_Requirement = imports.RequirementCache


class _UsedRequirement(_Requirement):
    def __bool__(self) -> bool:
        return not (self.requirement or "").startswith(_UNUSED) and super().__bool__()


imports.RequirementCache = _UsedRequirement  # type: ignore[misc]
try:
    import lightning.pytorch as pl
    from lightning.pytorch.loggers import TensorBoardLogger
    from lightning.pytorch.plugins.environments import LightningEnvironment
    from lightning.pytorch.strategies import DDPStrategy
    from lightning.pytorch.utilities.exceptions import SIGTERMException
finally:
    imports.RequirementCache = _Requirement  # type: ignore[misc]

__all__ = ["DDPStrategy", "LightningEnvironment", "SIGTERMException", "TensorBoardLogger", "pl"]

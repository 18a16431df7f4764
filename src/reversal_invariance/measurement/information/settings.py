"""Settings of the k-gram statistics."""

from dataclasses import dataclass
from typing import Annotated

from reversal_invariance.settings import Megabytes, Order, Setting

# Raise this when a change gives other entropies, divergences or patterns.
REVISION = 1


@dataclass(frozen=True)
class Orders:
    character: Annotated[Order, Setting("The longest k-gram of characters.")] = 4
    token: Annotated[Order, Setting("Of tokens.")] = 3
    word: Annotated[Order, Setting("Of words.")] = 2
    sentence: Annotated[Order, Setting("Of sentences.")] = 3


@dataclass(frozen=True)
class Kgrams:
    max_mb: Annotated[
        Megabytes, Setting("How much of each corpus is counted, spread evenly through it.")
    ] = 16
    orders: Orders = Orders()

"""A checked config, as the settings and the list of runs that the rules need."""

import itertools
import math
from dataclasses import replace
from typing import NamedTuple

from reversal_invariance.analysis.settings import Statistics
from reversal_invariance.corpus.settings import Source, Split
from reversal_invariance.errors import StudyError
from reversal_invariance.information.settings import Counting
from reversal_invariance.model.settings import Architecture
from reversal_invariance.objectives.settings import Loss
from reversal_invariance.study.entries import check_defined, check_shape, loss_of, source_of
from reversal_invariance.study.schema import Config
from reversal_invariance.tokenization.settings import (
    PAIRINGS_OF_UNIT,
    STABLE_PAIRINGS,
    StabilitySweep,
    TokenizerSettings,
)
from reversal_invariance.training.settings import Evaluation, Job, Training

# The path of every pair must fit on one command line.
MAX_PAIRS = 10_000
_AXES = ("pairings", "sizes", "positions", "contexts")


class Cell(NamedTuple):
    """One point of the grid. Its seeds are replicates."""

    corpus: str
    pairing: str
    size: str
    positions: str
    context: int


class Study:
    """Refuses a config whose parts do not fit together."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.name: str = config["study"]
        self.split = Split(**config["split"])
        self.tokenizer = TokenizerSettings(**config["tokenizer"])
        self.convergence = StabilitySweep(**config["convergence"])
        self.evaluation = Evaluation(**config["evaluation"])
        self.statistics = Statistics(**config["statistics"])
        training = dict(config["training"])
        self.threads: int = training.pop("threads")
        self._batch_tokens: int | None = training.pop("batch_tokens", None)
        training["objective"] = loss_of(training["objective"], "training.objective")
        self.training = Training(**training)
        if self.training.batch_size % self.training.devices:
            raise StudyError(
                "`training.devices` share each batch. Make `training.batch_size` a multiple of it."
            )

        self.sources: dict[str, Source] = {}
        self.units: dict[str, str] = {}
        self._add_sources(config["corpora"], "corpora")
        grid = config["grid"] | {"corpora": list(self.sources)}
        self.controls = self._add_sources(config["controls"]["corpora"], "controls.corpora")
        self.texts = [name for name, source in self.sources.items() if not source.synthetic]

        self.hypotheses = [name for name in config["experiments"] if name != "pairs"]
        self.seeds: dict[Cell, list[int]] = {}
        self.null_cells: list[Cell] = []
        # The corpora whose tokenizers and k-grams are measured.
        self.measured: list[str] = []
        if "pairs" in config["experiments"]:
            self._add_pairs(grid)

    def _add_pairs(self, grid: Config) -> None:
        self.measured = list(self.sources)
        self._add_cells(grid, "grid")
        self.null_cells = list(self.seeds)[: self.config["null_cells"]]
        first_cell = grid | {axis: grid[axis][:1] for axis in _AXES}
        for index, sweep in enumerate(self.config["sweeps"]):
            self._add_cells(first_cell | sweep, f"sweeps[{index}]")
        self._add_cells(
            self.config["controls"] | {"corpora": self.controls, "pairings": ["exact"]}, "controls"
        )

    def _add_sources(self, entries: list[Config], key: str) -> list[str]:
        for index, entry in enumerate(entries):
            name = entry["name"]
            if name.lower() in map(str.lower, self.sources):
                raise StudyError(f"`{key}[{index}].name` repeats {name}. Rename it.")
            self.sources[name] = source_of(entry, f"{key}[{index}]")
            default = "codepoint" if "synthetic" in entry else self.config["reversal"]
            self.units[name] = entry.get("reversal") or default
        return [entry["name"] for entry in entries]

    def _add_cells(self, grid: Config, key: str) -> None:
        for axis, defined in (("sizes", self.config["sizes"]), ("corpora", self.sources)):
            for name in grid[axis]:
                check_defined(name, defined, axis, f"{key}.{axis}")
        axes = [grid[axis] for axis in ("corpora", *_AXES)]
        pairs = math.prod(map(len, [*axes, grid["seeds"]])) + sum(map(len, self.seeds.values()))
        if pairs > MAX_PAIRS:
            raise StudyError(
                f"`{key}` takes the study over the limit of {MAX_PAIRS} pairs. Shorten its lists."
            )
        for cell in itertools.starmap(Cell, itertools.product(*axes)):
            allowed = self.pairings(cell.corpus)
            cell = cell if cell.pairing in allowed else cell._replace(pairing=allowed[-1])
            self._check_objective(cell, key)
            self.seeds[cell] = sorted({*self.seeds.get(cell, []), *grid["seeds"]})

    def _check_objective(self, cell: Cell, key: str) -> None:
        loss = self.job(cell, 0).training.objective
        mirrored = cell.corpus in self.texts and cell.pairing in STABLE_PAIRINGS
        if loss.unit != "token" and not mirrored:
            raise StudyError(
                f"`training.objective.unit`: {loss.unit}s are found only in text under the exact "
                f"or shared pairing, and `{key}` trains {cell.corpus} with {cell.pairing}. "
                "Remove that, or use `token`."
            )
        if loss.order > cell.context:
            raise StudyError(f"`training.objective.order` exceeds a context of `{key}`. Lower it.")

    def pairings(self, corpus: str) -> tuple[str, ...]:
        return PAIRINGS_OF_UNIT[self.units[corpus]] if corpus in self.texts else ("exact",)

    def counted_units(self, corpus: str) -> list[str]:
        return list(self.config["kgrams"]["orders"]) if corpus in self.texts else ["character"]

    def counting(self, unit: str) -> Counting:
        kgrams = self.config["kgrams"]
        return Counting(kgrams["max_mb"], kgrams["orders"][unit], self.statistics.alpha)

    def training_of(self, size: str) -> Training:
        scale = self.config["sizes"][size].get("learning_rate_scale", 1)
        return replace(self.training, learning_rate_scale=scale * self.training.learning_rate_scale)

    def _batched(self, training: Training, context: int) -> Training:
        if self._batch_tokens is None:
            return training
        if self._batch_tokens % (context * training.devices):
            raise StudyError(
                f"`training.batch_tokens` must be a multiple of the context {context}, "
                "times `training.devices`."
            )
        return replace(training, batch_size=self._batch_tokens // context)

    def schedule(self, cell: Cell) -> tuple[Training, Evaluation]:
        """Controls have a budget of their own, one CPU and NLL, so that they work in any study."""
        training = self.training_of(cell.size)
        if cell.corpus not in self.controls:
            return self._batched(training, cell.context), self.evaluation
        own = self.config["controls"]
        budget = {name: own[name] for name in ("steps", "batch_size")}
        return (
            replace(training, **budget, device="cpu", devices=1, objective=Loss()),
            replace(self.evaluation, test_windows=own["test_windows"]),
        )

    def shape(self, name: str, positions: str, context: int, key: str) -> Architecture:
        check_defined(name, self.config["sizes"], "sizes", key)
        size = self.config["sizes"][name]
        recipe = size.get("recipe", "modern")
        numbers = (size["layers"], size["width"], size["heads"], positions, context)
        shape = Architecture(*numbers, tied=recipe == "gpt2", recipe=recipe)
        check_shape(shape, name)
        return shape

    def architecture(self, cell: Cell) -> Architecture:
        return self.shape(cell.size, cell.positions, cell.context, "grid.sizes")

    def job(self, cell: Cell, seed: int) -> Job:
        training, evaluation = self.schedule(cell)
        labels = cell._asdict() | {"reversal": self.units[cell.corpus]} | training.objective.labels
        return Job(self.architecture(cell), training, evaluation, seed, labels)

    def tuning_cells(self) -> list[Cell]:
        """The first cell of each corpus and size."""
        firsts: dict[tuple[str, str], Cell] = {}
        for cell in self.seeds:
            if cell.corpus not in self.controls:
                firsts.setdefault((cell.corpus, cell.size), cell)
        return list(firsts.values())

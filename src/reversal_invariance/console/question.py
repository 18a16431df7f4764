"""The study that `ask` runs, as a config that its user can grow."""

import textwrap
from typing import NamedTuple

import yaml

from reversal_invariance.storage import Record

_CONFIG = """\
# Written by `reversal-invariance ask`. To grow the study, edit this file and run:
#   reversal-invariance --cores all --configfile {study}.yaml
# Finished runs are kept. Every key is in config/README.md of the project.
version: 2
study: {study}
corpora:
{corpora}
grid:
  sizes: [tiny]  # add `small`, with 2 layers of width 64
  positions: [rotary]
  contexts: [64]
  # steps: [300, 1200]  # does the gap last?
  seeds: {seeds}
# Each changes one thing about the grid.
sweeps:{sweeps}
tokenizer: {{training_mb: 1}}
training: {{steps: 300, device: cpu}}
evaluation: {{points: 2, span_windows: 256}}
# Remove these lines for the controls with known answers, and for the full measurements.
controls: {{corpora: []}}
null_cells: 0
kgrams: {{max_mb: 1}}
convergence: {{vocab_sizes: [512], training_mb: [0.25]}}
"""


class Question(NamedTuple):
    corpus: Record
    seeds: int = 1
    moves_spaces: bool = False
    shuffles_words: bool = False

    @property
    def study(self) -> str:
        return f"ask-{self.corpus['name']}"

    def text(self) -> str:
        name, corpora, sweeps = self.corpus["name"], [self.corpus], []
        if self.moves_spaces:
            sweeps.append({"corpora": [name], "segmentations": ["space-after"]})
        if self.shuffles_words:
            corpora.append(self.corpus | {"name": f"{name}-shuffled", "surrogate": "words"})
        return _CONFIG.format(
            study=self.study,
            corpora=_listed(corpora),
            seeds=list(range(self.seeds)),
            sweeps=f"\n{_listed(sweeps)}" if sweeps else " []",
        )


def _listed(entries: list[Record]) -> str:
    """YAML's other kinds of line break would not survive the indent, unless they are escaped."""
    text = yaml.safe_dump(entries, sort_keys=False, allow_unicode=True)
    if not text.replace("\n", "").isprintable():
        text = yaml.safe_dump(entries, sort_keys=False)
    return textwrap.indent(text.rstrip("\n"), "  ")

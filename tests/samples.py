"""Awkward text, sources and tables that several test files use."""

import math
import random
from pathlib import Path

import numpy as np
from hypothesis import strategies as st

from reversal_invariance.corpus.synthetic.kinds import build_process
from reversal_invariance.corpus.synthetic.settings import complete
from reversal_invariance.verdicts.claims.register import claim_table
from reversal_invariance.verdicts.register import TABLES
from reversal_invariance.verdicts.replicates import with_blocks
from reversal_invariance.verdicts.rules import verdicts as judged
from reversal_invariance.verdicts.rules import weigh
from reversal_invariance.verdicts.settings import Statistics
from reversal_invariance.verdicts.tables import table_of
from reversal_invariance.windows.files import BLOCKS

ROOT = Path(__file__).parent.parent

FRAGMENTS = [
    *"ab st0",
    *["the", " the", "ll", "'s", "'ll", "'re", "'", "aaaa", "000", "...", "abab", "<0x80>"],
    *["\n", "\t", "\r\n", "  ", "\u00a0", "\u3000", "\u2028", "\x00", "\x1c", "\x85"],
    *["é", "e\u0301", "\u0301\u0327", "да", "日本語", "のの", "ខ្មែរ", "שלום", "한", "\u1112\u1161"],
    *["👍🏽", "👨\u200d👩\u200d👧", "🇫🇷", "🇩", "❤\ufe0f", "<|endoftext|>"],
]
ALPHABET = "".join(sorted(set("".join(FRAGMENTS))))

awkward_text = st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=40).map("".join)


def mixed_texts(count, seed):
    generator = random.Random(seed)
    return ["".join(generator.choices(FRAGMENTS, k=40)) for _ in range(count)]


def process(kind, **parameters):
    return build_process(complete({"kind": kind} | parameters, "synthetic"))


def tables_with(**rows):
    return {name: table_of(name, rows.get(name, [])) for name in TABLES}


def verdicts(**rows):
    table = claim_table(tables_with(**rows), Statistics(margin_pct=0.25, alpha=0.05))
    return dict(table.select("claim", "verdict").rows())


def sums_of(losses):
    """A run's `sums`, from its bits per byte on each block of test text, or on all alike."""
    losses = np.broadcast_to(losses, BLOCKS)[:, None]
    return {"nats": losses * math.log(2), "bytes": np.ones_like(losses)}


def scored_runs(rows, name="runs"):
    """Runs whose loss is the same on every block of test text, unless they have `sums`."""
    losses = ((row, row.get("bits_per_byte")) for row in rows)
    return with_blocks(name, ({"sums": loss and sums_of(loss)} | row for row, loss in losses))


def seed_runs(labels, seed, gap):
    """The two runs of a seed with that gap, or the four of a crossed cell. None loses a run."""
    tokenizers = ["forward", "reversed"] if labels.get("pairing") == "crossed" else ["forward"]
    losses = {"forward": 2, "reversed": None if gap is None else 2 * math.exp(gap / 100)}
    return [
        labels | {"seed": seed, "tokenizer": tokenizer, "direction": name, "bits_per_byte": loss}
        for tokenizer in tokenizers
        for name, loss in losses.items()
    ]


def runs_of(cells, gaps):
    """`gaps` has a row for each cell, with a value for each seed."""
    return scored_runs(
        run
        for labels, row in zip(cells, gaps, strict=True)
        for seed, gap in enumerate(row)
        for run in seed_runs(labels, seed, gap)
    )


def judge(cells, statistics, effect="direction"):
    """The verdicts on cells with these gaps by seed, and no spread over the test text."""
    blocks = ([None if gap is None else np.full(BLOCKS, gap) for gap in gaps] for gaps in cells)
    weighed = [weigh({"effect": effect}, seeds, statistics) for seeds in blocks]
    return judged(weighed, statistics.alpha)


def corpora_of(study):
    """With just what tells a text from a surrogate or a synthetic source."""
    rows = [
        entry.labels | {"synthetic": (entry.request.corpus.source.synthetic or {}).get("kind")}
        for entry in study.reversals()
    ]
    return table_of("corpora", rows)

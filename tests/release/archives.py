"""Reads the archive of a release, which freeze.py made."""

import re
import tarfile
from pathlib import Path

import polars as pl

CELL = ["corpus", "pairing", "size", "positions", "context"]


def unpack(release, folder):
    with tarfile.open(Path(__file__).with_name(f"{release}.tar.xz")) as archive:
        # Python before 3.11.4, as in Debian 12, has no filters.
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(folder)
    return folder


def examples(folder, language, *pages):
    files = [folder / "manual" / page for page in pages] or sorted(folder.glob("manual/**/*.md"))
    return [
        code for f in files for code in re.findall(f"```{language}\n(.*?)```", f.read_text(), re.S)
    ]


def log_gaps(losses, *keys):
    """For each cell of a table of pairs, the mean of 100 ln(reversed / forward)."""
    logs, is_reversed = 100 * pl.col("bits_per_byte").log(), pl.col("direction") == "reversed"
    gap = logs.filter(is_reversed).mean() - logs.filter(~is_reversed).mean()
    return losses.group_by(*CELL, *keys, maintain_order=True).agg(gap_pct=gap)

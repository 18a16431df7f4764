"""Reads a corpus, and follows the advice in a message."""

import re

import yaml

from reversal_invariance.corpus.settings import Source
from reversal_invariance.corpus.sources import open_source


def rows(path, **options):
    return list(open_source(Source("c", path=str(path), **options))[""])


def read(path, **options):
    return [row["text"] for row in rows(path, **options)]


def advice(message, key, which=0):
    """What a message says to write for that key, as a user would paste it into a config."""
    return yaml.safe_load(re.findall(f"`({key}: [^`]+)`", str(message))[which])

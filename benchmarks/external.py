"""Other people's models and tokenizers: agreement with `transformers`, speed, memory, start-up.

It reads the finished study of config/families.yaml.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
import yaml
from processes import measure, measure_job, snakemake
from transformers import AutoModelForCausalLM

from reversal_invariance import Results
from reversal_invariance.corpus.documents import read_texts
from reversal_invariance.corpus.requests import DOCUMENTS
from reversal_invariance.measurement.cell import open_scored
from reversal_invariance.measurement.pretrained.loading import load_published
from reversal_invariance.measurement.pretrained.readings import Reader
from reversal_invariance.measurement.pretrained.windows import PublishedPair, cut
from reversal_invariance.measurement.requests import PretrainedRequest
from reversal_invariance.store.downloads import Download
from reversal_invariance.store.hub import TOKENIZER
from reversal_invariance.store.request import MANIFEST, Item
from reversal_invariance.study.design import Study
from reversal_invariance.tokenization.external import read_external
from reversal_invariance.windows.files import PADDING

_WINDOWS, _BATCHES, _ROUNDS = 32, (8, 32), 3


def _families() -> Study:
    return Study(yaml.safe_load(Path("config/families.yaml").read_bytes()))


def _in_turns(contenders: list[Callable[[], Any]], rounds: int) -> list[float]:
    """The median seconds of each."""
    times: list[list[float]] = [[] for _ in contenders]
    for _ in range(rounds):
        for taken, contender in zip(times, contenders, strict=True):
            started = time.perf_counter()
            contender()
            taken.append(time.perf_counter() - started)
    return list(map(statistics.median, times))


@torch.no_grad()
def _stock_nats(model: Any, ids: torch.Tensor, batch: int) -> float:
    """The plain loop."""
    total = 0.0
    for targets in ids.split(batch):
        inputs = F.pad(targets[:, :-1].clamp(min=0), (1, 0), value=model.config.bos_token_id)
        logits = model(inputs, use_cache=False).logits.flatten(0, 1)
        total += F.cross_entropy(
            logits, targets.flatten(), ignore_index=PADDING, reduction="sum"
        ).item()
    return total


def scoring() -> None:
    study = _families()
    for request, labels, _ in study.pretrained():
        assert isinstance(request, PretrainedRequest)
        download = Download(study.store, request.model)
        tokenizer = read_external(download.files[TOKENIZER], leading_space=True)
        pair = PublishedPair(tokenizer, tokenizer, "token")
        texts = read_texts(study.store.file(request.corpus, DOCUMENTS), ["test"])
        network = load_published(download.folder, request.context, "cpu")
        reader = Reader(network, pair, cut(pair, texts, request.context), _WINDOWS)
        ours = reader.plain("forward")
        stock = AutoModelForCausalLM.from_pretrained(download.folder, dtype=torch.float32)
        ids = torch.tensor(pair.as_model_ids(ours.tokens, stock.config.bos_token_id))
        loops = [partial(_stock_nats, stock, ids, batch) for batch in _BATCHES]
        error = abs(ours.nats.sum() / loops[0]() - 1)
        own, *plain = _in_turns([partial(reader.plain, "forward"), *loops], _ROUNDS)
        speed = f"{ids.numel() / own:.0f} tokens/s, {min(plain) / own:.2f} of the faster loop's"
        print(f"{labels['model']}: loss off by {error:.1e}; {speed}", flush=True)


def exports() -> None:
    """On all the test windows of the study's own score, for the first pair of each cell."""
    study = _families()
    for cell in (cell for cell in study.cells if cell.labels["size"] in ("small", "llama")):
        windows, limit = open_scored(study.store, cell.first_pair(cell.seeds[0]), [])
        for direction in ("forward", "reversed"):
            chosen = {"size": cell.labels["size"], "seed": cell.seeds[0], "direction": direction}
            ours = Results(study.paths.root).model(corpus="sotu", **chosen)
            with tempfile.TemporaryDirectory() as folder:
                ours.export(folder)
                stock = AutoModelForCausalLM.from_pretrained(folder)
            tokens = windows.sample("test", direction, limit)
            bits = _stock_nats(stock, torch.tensor(tokens), _BATCHES[-1]) / math.log(2)
            loss = bits / windows.widths_of(tokens, direction).sum()
            print(*chosen.values(), f"off by {abs(loss / ours.run['bits_per_byte'] - 1):.1e}")


def memory() -> None:
    """The training job of a 2×64 pair with GPT-2's vocabulary."""
    settings = {
        "study": "gpt2-vocabulary",
        "tokenizer": {"pretrained": "openai-community/gpt2"},
        "sizes": {"small": {"recipe": "modern"}},
        "grid": {"sizes": ["small"], "positions": ["rotary"]},
        "training": {"steps": 40, "device": "cpu"},
    }
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        (config := Path(folder, "config.json")).write_text(json.dumps(settings))
        study = Study(settings)
        measure(*snakemake(folder, config), study.paths.windows("sotu", "shared", 64) / MANIFEST)
        print(f"{measure_job(study, Item(study.cells[0].run, 0)).gigabytes:.2f} GB")


def start_up() -> None:
    """The imports of a training job, from two copies of the installed packages."""
    packages = list(Path(sysconfig.get_path("purelib")).iterdir())
    with tempfile.TemporaryDirectory() as whole, tempfile.TemporaryDirectory() as without:
        for package in packages:
            Path(whole, package.name).symlink_to(package)
            if not package.name.startswith("transformers"):
                Path(without, package.name).symlink_to(package)
        command = [sys.executable, "-S", "-P", "-c", "import reversal_invariance.training.jobs"]
        start = partial(subprocess.run, command, check=True, capture_output=True)
        places = ({"PYTHONPATH": f"src{os.pathsep}{folder}"} for folder in (whole, without))
        times = _in_turns([partial(start, env=os.environ | place) for place in places], 7)
    print("{:.2f} s with transformers, {:.2f} s without".format(*times))


if __name__ == "__main__":
    measures = {"scoring": scoring, "exports": exports, "memory": memory, "start-up": start_up}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    torch.set_num_threads(1)
    measures[parser.parse_args().measure]()

"""DistilGPT2, downloaded by name, against stock `transformers`."""

import json
import math
import sys

import polars as pl
import pytest
import yaml

import smoke

pytestmark = pytest.mark.deployment

MODEL = "distilbert/distilgpt2"
ONLINE = {"HF_HUB_OFFLINE": "0"}
CONFIG = {
    "version": 2,
    "corpora": [{"name": "lines", "path": "lines.jsonl"}],
    "split": {"test": 0.01},
    "pretrained": [{"name": "distilgpt2", "model": MODEL}],
}
# The test split is one such line. Its 14 tokens are cut in the middle.
LINE = "{} thinks the Union is strong, <|endoftext|>"
STOCK = f"""
import sys, torch, transformers
model = transformers.AutoModelForCausalLM.from_pretrained({MODEL!r})
tokenizer = transformers.AutoTokenizer.from_pretrained({MODEL!r}, split_special_tokens=True)
ids = torch.tensor(tokenizer(sys.argv[1]).input_ids).view(2, 7)
ids = torch.nn.functional.pad(ids, (1, 0), value=tokenizer.bos_token_id)
print("nats", model(ids, labels=ids).loss.item() * 14)
"""


def test_it_has_its_stock_loss_and_mirrors(tmp_path):
    lines = (json.dumps({"text": LINE.format(name)}) for name in ("He", "She", "One", "It"))
    (tmp_path / "lines.jsonl").write_text("\n".join(lines))
    (config := tmp_path / "config.yaml").write_text(yaml.safe_dump(CONFIG))
    smoke.run(smoke.command(tmp_path, "pretrained", config=config), **ONLINE)
    results = tmp_path / "results/default"
    rows = {r["reading"]: r for r in pl.read_csv(results / "tables/pretrained.csv").to_dicts()}
    (documents,) = results.glob("store/corpora/*/documents.parquet")
    text = pl.read_parquet(documents).filter(split="test")["text"].item()
    printed = smoke.run([sys.executable, "-c", STOCK, text], **ONLINE)
    bits = float(printed.partition("nats")[2].split()[0]) / math.log(2)
    assert rows["forward"]["bits_per_byte"] == pytest.approx(bits / len(text), rel=1e-5)
    assert abs(rows["mirrored"]["loss_difference"]) < 1e-4 < rows["unflipped"]["loss_difference"]
    assert len(rows["forward"]["revision"]) == 40

"""Other people's tokenizers: every byte is counted once, or the tokenizer is refused."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

import external
import jobs
from reversal_invariance.corpus.documents import read_documents
from reversal_invariance.corpus.requests import DOCUMENTS
from reversal_invariance.errors import StudyError
from reversal_invariance.measurement.pretrained.windows import PublishedPair, cut
from reversal_invariance.tokenization.external import read_external
from reversal_invariance.tokenization.pair import TokenizerPair
from reversal_invariance.windows.stored import open_windows

PIECES = [
    *external.SPECIAL,
    "<0x41>",
    "<|boundary|>",
    " ",
    "  ",
    "\n",
    "the",
    "é",
    "語",
    "🙂",
    "\0",
]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=30).map("".join)


@pytest.fixture(scope="module", params=list(external.TOKENIZERS))
def file(request, tmp_path_factory):
    tokenizer = external.TOKENIZERS[request.param]()
    tokenizer.enable_truncation(4)
    tokenizer.enable_padding(length=9)
    tokenizer.save(str(path := tmp_path_factory.mktemp("tokenizer") / "mine.json"))
    return path


@pytest.fixture(scope="module")
def pair(file):
    tokenizer = read_external(file, leading_space=False)
    return TokenizerPair(tokenizer, tokenizer, "token")


@pytest.fixture(scope="module")
def published(file):
    tokenizer = read_external(file, leading_space=True)
    return PublishedPair(tokenizer, tokenizer, "token")


@given(text=TEXTS)
def test_the_widths_add_up_and_special_tokens_stay_text(pair, text):
    ((ids, _),) = pair.encode([text])
    assert pair.widths[0][ids].sum() == len(text.encode())
    assert ids.min() >= len(external.SPECIAL) and pair.forward.decode(ids.tolist()) == text


def test_control_the_tokenizer_as_published_reads_a_typed_special_token(file):
    assert 2 in Tokenizer.from_file(str(file)).encode("a</s>").ids


@given(texts=st.lists(TEXTS, min_size=1, max_size=4))
def test_a_published_models_leading_space_is_no_byte(published, texts):
    windows = cut(published, [texts], 8)
    for direction in ("forward", "reversed"):
        tokens = windows.sample("test", direction, 10**6)
        assert windows.widths_of(tokens, direction).sum() == len("".join(texts).encode())


def test_a_published_model_gets_the_tokens_that_it_knows(published, file):
    stock, text = Tokenizer.from_file(str(file)), external.TEXT[0]
    stock.no_truncation(), stock.no_padding()
    tokens = published.as_model_ids(cut(published, [[text]], 8).sample("test", "forward", 999), 1)
    assert tokens[tokens >= 0].tolist() == stock.encode(text, add_special_tokens=False).ids


def test_a_study_counts_the_bytes_of_its_text(file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = jobs.tiny(tokenizer={"path": str(file)}, evaluation={"test_windows": 10**6})
    (cell,) = study.cells
    assert [cell.labels[key] for key in ("pairing", "reversal", "vocab_size")] == [
        *("shared", "token", None)
    ]
    (scores,) = jobs.scored(study)
    documents = study.store.file(cell.run.windows.tokenizers.corpus, DOCUMENTS)
    for run in scores["runs"]:
        size = sum(len(d.text.encode()) for d in read_documents(documents, ["test"]))
        bits = np.sum(run["sums"]["nats"]) / math.log(2)
        assert run["bits_per_byte"] == pytest.approx(bits / size)
    windows = open_windows(study.store, cell.run.windows, [])
    assert windows.permutation.tolist() == list(range(windows.vocab_size))
    jobs.make(study, (stability := next(study.stabilities()).request))
    assert study.store.read_rows(stability)["tokenizers"][0]["documents_stable"] == 1


def lowering():
    tokenizer = external.byte_level()
    tokenizer.normalizer = normalizers.Lowercase()
    return tokenizer


def wordy():
    tokenizer = Tokenizer(models.WordLevel({"<unk>": 0, "the": 1}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    return tokenizer


@pytest.mark.parametrize("make", [lowering, wordy])
def test_a_tokenizer_that_loses_text_is_refused_with_an_example(make, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make().save("lossy.json")
    with pytest.raises(StudyError, match=r"lossy.json: The tokenizer loses text: '\w.* comes back"):
        jobs.scored(jobs.tiny(tokenizer={"path": "lossy.json"}))


def test_a_file_counts_by_its_content_however_it_was_saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = external.byte_level().to_str(pretty=True)
    Path("a.json").write_text(text)
    Path("folder").mkdir()
    Path("folder/tokenizer.json").write_text(text)
    Path("windows.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    chosen = [{"path": "a.json"}, {"pretrained": "folder", "vocab_size": 999}]
    one, same = (jobs.tiny(tokenizer=settings) for settings in chosen)
    assert one.cells[0].run.key == same.cells[0].run.key
    assert (
        jobs.scored(one)[0]["runs"]
        == (jobs.scored(jobs.tiny(tokenizer={"path": "windows.json"}))[0]["runs"])
    )
    Path("a.json").write_text(json.dumps(json.loads(external.unigram().to_str())))
    assert jobs.tiny(tokenizer=chosen[0]).cells[0].run.key != one.cells[0].run.key


@pytest.mark.parametrize(
    "changes, message",
    [
        ({"tokenizer": {"path": "gone.json"}}, "`tokenizer.path`: There is no ./gone.json"),
        ({"tokenizer": {"path": "notes.json"}}, "notes.json is no tokenizer.json"),
        ({"tokenizer": {"pretrained": "."}}, "has no tokenizer.json"),
        ({"tokenizer": {"path": "notes.json", "pretrained": "a/b"}}, "not both"),
        ({"tokenizer": {"revision": "v2"}}, "applies only with `pretrained`"),
        ({"tokenizer": {"pretrained": "a/b"}, "reversal": "codepoint"}, "reversal by token"),
        ({"tokenizer": {"pretrained": "a/b"}, "grid": {"vocab_sizes": [300, 400]}}, "swept here"),
    ],
)
def test_mistakes_name_their_key(changes, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("notes.json").write_text("{}")
    with pytest.raises(StudyError, match=message):
        jobs.scored(jobs.tiny(**changes))

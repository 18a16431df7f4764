"""Every family is causal, trains as a fair pair, and is checked as far as it can be."""

import contextlib
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
import yaml

import external
import jobs
from reversal_invariance.errors import StudyError
from reversal_invariance.models.building import build_network
from reversal_invariance.models.weights import load_model
from reversal_invariance.outputs.gathering import gather
from reversal_invariance.study.design import Study
from reversal_invariance.study.needs import needs_of
from reversal_invariance.training import checkpoint
from reversal_invariance.training.pair import train_pair
from reversal_invariance.training.progress import Progress
from reversal_invariance.training.run import Conditions
from reversal_invariance.training.settings import CurveSettings, Training
from reversal_invariance.verdicts.claims.register import claim_table
from reversal_invariance.verdicts.settings import Statistics
from reversal_invariance.windows.files import Windows
from reversal_invariance.windows.stored import open_windows
from samples import tables_with

OTHERS = '''
import torch
from my_models import Convolution, F, Network, nn

class Bigram(Network):
    def __init__(self, shape, vocab_size):
        super().__init__(shape, vocab_size)
        self.table = nn.Parameter(torch.randn(vocab_size, vocab_size))
    def forward(self, inputs):
        return self.table[inputs]

class Askew(Convolution):
    def mirrored(self, inputs):
        return self.head(self.mix(F.pad(self.embedding(inputs).mT, (0, self.reach))).mT.relu())

class Centred(Convolution):
    def forward(self, inputs):
        return self.head(self.mix(F.pad(self.embedding(inputs).mT, (self.reach - 1, 1))).mT)

class Gated(Bigram):
    """Causal until its gate has been trained."""
    def __init__(self, *given):
        super().__init__(*given)
        self.gate = nn.Parameter(torch.zeros(()))
    def forward(self, inputs):
        return self.table[inputs] + self.gate * self.table[inputs.roll(-1, 1)]

class OnePeek(Bigram):
    def forward(self, inputs):
        return self.table[torch.cat([inputs[:, :6], inputs[:, 7:8], inputs[:, 7:]], 1)]

class Normed(Convolution):
    def __init__(self, shape, vocab_size):
        super().__init__(shape, vocab_size)
        self.mix = nn.Sequential(self.mix, nn.BatchNorm1d(shape.width))

class Hashed(Convolution):
    def forward(self, inputs):
        return super().forward(inputs % 7)

class Transposed(Bigram):
    def forward(self, inputs):
        return self.table[inputs].mT

class Across(Bigram):
    def forward(self, inputs):
        return self.table[inputs].cumsum(0)

class Plain(nn.Module):
    pass
'''
OWN = {"width": 16, "config": {"kernel": 3}}


def stock(name, **changes):
    config = {"model_type": name} | external.CONFIGS.get(name, {}) | changes
    return {"family": "transformers", "config": config}


SIZES = {
    "lstm": {"family": "lstm", "layers": 2, "width": 16},
    "gru": {"family": "gru", "layers": 2, "width": 16},
    "llama": stock("llama"),
    "gpt2": stock("gpt2"),  # tied, and with dropout
    "bloom": stock("bloom"),
    "mine": {"family": "my_models:Convolution"} | OWN,
    "bigram": {"family": "others:Bigram"},
}


def study_of(size, **changes):
    return jobs.tiny(**jobs.changed({"sizes": {"a": size}, "grid": {"sizes": ["a"]}}, **changes))


@pytest.fixture(scope="module", autouse=True)
def folder(tmp_path_factory):
    with contextlib.chdir(folder := tmp_path_factory.mktemp("families")):
        Path("my_models.py").write_text(external.MY_MODELS)
        Path("others.py").write_text(OTHERS)
        yield folder
    for name in ("my_models", "others"):
        sys.modules.pop(name, None)
    sys.path[:] = [entry for entry in sys.path if entry != str(folder)]


def checks_of(size):
    study = study_of(size)
    (entry,) = study.measurements("theorems")
    jobs.make(study, entry.request)
    return gather(study, [entry], ["invariance"])["invariance"]


def finding(rows, claim):
    claims = claim_table(tables_with(invariance=rows), Statistics())
    return claims.filter(claim=claim).row(0, named=True)


@pytest.mark.parametrize("name", SIZES)
def test_no_prediction_has_a_gradient_from_its_target_or_later_tokens(name):
    """Not the product's method: each position gets a token, and so a row, of its own."""
    model = build_network(study_of(SIZES[name]).cells[0].run.architecture, 40).eval()
    for weight in model.parameters():
        weight.data += 0.1 * torch.randn_like(weight)
    table, tokens = model.get_parameter(model.vocabulary_axes[0][0]), torch.arange(16)[None]
    for position in range(1, 16):
        # A tied head touches the row of the logit that is read, so that is none of those.
        logit = model(model.inputs_for(tokens))[0, position, 30]
        used = torch.autograd.grad(logit, table)[0][:16].abs().sum(dim=1) > 0
        assert used[position - 1] and not used[position:].any()


@pytest.mark.parametrize("name", SIZES)
def test_a_pair_on_relabelled_copies_of_one_text_learns_the_same(name):
    """Only if its two runs have the same batches and dropout, and start from Φπ."""
    generator = np.random.default_rng(0)
    forward, pi = generator.integers(0, 20, (64, 16)).cumsum(axis=1) % 20, np.arange(21)
    generator.shuffle(pi[:20])
    rows = np.stack([forward, pi[forward]], axis=1)
    shape = study_of(SIZES[name]).cells[0].run.architecture

    def difference(permutation):
        windows = Windows({"train": rows, "validation": rows}, permutation, np.ones((2, 21), int))
        runs = train_pair(shape, Conditions(windows, Training(6), CurveSettings(1, 8), 0), "")
        return abs(np.diff([run.history["curve"][0]["bits_per_byte"] for run in runs])[0])

    assert difference(pi) < 1e-5 < difference(np.arange(21))


@pytest.mark.parametrize("name", ["lstm", "gpt2", "mine"])
def test_a_resumed_pair_ends_with_the_same_weights(name, monkeypatch, capsys, tmp_path):
    for setting, value in {"_SOONEST": 0, "_LATEST": 0, "_SHARE": float("inf")}.items():
        monkeypatch.setattr(checkpoint, setting, value)
    whole, broken = (study_of(SIZES[name], study=study) for study in ("tiny", "broken"))
    run = whole.cells[0].run
    jobs.make(whole, run, 0)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Progress, "advance", lambda _, way, step, loss: 1 / (step - 7))
        jobs.make(broken, run, 0)
    jobs.make(broken, run, 0)
    assert "resumes at step 6" in capsys.readouterr().err
    for file in ("forward.safetensors", "reversed.safetensors"):
        first, second = (jobs.find_run(s.store, run, 0).file(file) for s in (whole, broken))
        assert first != second and first.read_bytes() == second.read_bytes()


@pytest.mark.parametrize("name", SIZES)
def test_the_checks_are_exact_or_not_run(name):
    rows, mirrors = checks_of(SIZES[name]), name not in ("bloom", "bigram")
    skipped = {row["check"] for row in rows if row["status"] == "not run"}
    assert skipped == {"mirrored-as-written", *(() if mirrors else ("mirrored", "causal"))}
    for check in {"permutation", "mirrored"} - skipped:
        right, wrong = (
            [row["residual"] for row in rows if row["check"] == c]
            for c in (check, f"{check}-control")
        )
        assert max(right) < (1e-12 if name in ("lstm", "gru") else 1e-5) and min(wrong) > 1e-2
    if not mirrors:
        found = finding(rows, "invariance-mirrored")
        assert found["verdict"] == "not run" and found["evidence"].endswith("Not run on: a.")


def test_control_a_wrong_mirror_fails_the_claim():
    rows = checks_of({"family": "others:Askew"} | OWN)
    assert finding(rows, "invariance-mirrored")["verdict"] == "fails"


@pytest.mark.parametrize("name", SIZES)
def test_the_plan_counts_the_parameters_and_stored_weights_give_the_stored_loss(name):
    study = study_of(SIZES[name])
    (cell,), (run, _) = study.cells, jobs.scored(study)[0]["runs"]
    model = load_model(jobs.find_run(study.store, cell.run, 0).file("forward.safetensors"))
    tokens = open_windows(study.store, cell.run.windows, []).sample("test", "forward", 32)
    assert model.nll(torch.tensor(tokens)).sum().item() == pytest.approx(
        np.sum(run["sums"]["nats"]), rel=1e-5
    )
    if name != "bigram":  # Its count is not linear in the vocabulary.
        planned = needs_of(study.store, cell.run).parameters
        assert planned == pytest.approx(run["parameters"], rel=0.03)


def test_an_axis_that_a_family_lacks_gives_one_cell():
    families = {"sizes.tiny.family": ["transformer", "lstm"], "sizes.tiny.heads": [2, 4]}
    study = jobs.tiny(grid={"positions": ["rotary", "learned"], "settings": families})
    keys = ("family", "positions", "sizes.tiny.heads", "recipe")
    found = [tuple(cell.labels[key] for key in keys) for cell in study.cells]
    assert len(found) == 5 and ("lstm", None, None, "recurrent") in found
    widths = {"sizes.a.config.hidden_size": [16, 32]}
    assert len(study_of(SIZES["llama"], grid={"settings": widths}).cells) == 2


@pytest.mark.parametrize(
    "size, message",
    [
        ({"family": "others:Centred"} | OWN, "It can see its target: "),
        ({"family": "others:Gated"}, "It can see its target: "),
        ({"family": "others:OnePeek"}, "after the first 7 moves"),
        ({"family": "others:Normed"} | OWN, "It can see its target while it trains"),
        (stock("bert"), "transformers bert: It can see its target"),
        ({"family": "others:Across"}, "One window of a batch moves"),
        ({"family": "others:Hashed"} | OWN, "cannot be relabelled"),
        ({"family": "others:Transposed"}, r"gives \[1, 101, 16\]"),
        ({"family": "others:Plain"}, "extends reversal_invariance.Network"),
        ({"family": "absent:Model"}, "`sizes.a.family`: there is no module absent"),
        ({"family": "rnn"}, "It must be transformer, lstm, gru"),
        ({"family": "lstm", "layers": 1}, "`sizes.a.width` is missing"),
        ({"family": "gru", "layers": 1} | OWN, "`sizes.a.config` does not apply"),
        (stock("llama") | {"layers": 2}, "`sizes.a.layers` does not apply"),
        ({"family": "transformers", "config": {"n_layer": 1}}, "model_type` is missing"),
        (stock("lama"), "no causal language model with the `model_type` 'lama'"),
        (stock("llama", num_layers=3), "`config.num_layers` is no key of LlamaConfig"),
        (stock("llama", num_attention_heads=3), "transformers refuses `config`"),
        (stock("llama", attn_implementation="someone/kernel"), "not yours to set"),
        (stock("gpt2", n_positions=8), "below the context of 16"),
        (stock("qwen2"), "over the limit of 2,000,000,000"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_an_unfit_model_is_refused_before_it_is_trained(size, message):
    with pytest.raises(StudyError, match=message):
        study = study_of(size)
        jobs.make(study, study.cells[0].run.family)


def test_a_leak_that_validation_missed_is_found_in_the_trained_weights(monkeypatch):
    monkeypatch.setattr("reversal_invariance.models.validation._NOISE", 0)
    with pytest.raises(StudyError, match="The trained model of others:Gated: It can see"):
        jobs.scored(study_of({"family": "others:Gated"}, study="missed"))


def test_weights_load_only_with_the_code_that_trained_them():
    jobs.scored(study := study_of(SIZES["mine"]))
    weights = jobs.find_run(study.store, study.cells[0].run, 0).file("forward.safetensors")
    try:
        Path("my_models.py").write_text(f"# A remark.\n{external.MY_MODELS}")
        assert load_model(weights).shape == study_of(SIZES["mine"]).cells[0].run.architecture
        Path("my_models.py").write_text(external.MY_MODELS.replace("relu", "tanh"))
        assert study_of(SIZES["mine"]).cells[0].run.key != study.cells[0].run.key
        with pytest.raises(StudyError, match="is not the code"):
            load_model(weights)
    finally:
        Path("my_models.py").write_text(external.MY_MODELS)


def test_without_transformers_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(StudyError, match="pip install transformers=="):
        build_network(study_of(SIZES["llama"]).cells[0].run.architecture, 9)


def test_the_manuals_configs_are_valid():
    blocks = external.MANUAL.split("```yaml\n")[1:]
    studies = [Study(yaml.safe_load(block.partition("```")[0])) for block in blocks]
    families = {cell.labels["family"] for cell in studies[0].cells}
    assert len(studies) == 3 and len(families) == 4

# What a job asks of a machine.

import math

from reversal_invariance.models.cards import visible_cards
from reversal_invariance.study.needs import needs_of, needs_of_published, text_bytes


def doubling(amount):
    """A request that doubles with each retry. `amount` is a number, or a function of wildcards."""

    def request(wildcards, attempt):
        return math.ceil(amount(wildcards) if callable(amount) else amount) * 2 ** (attempt - 1)

    return request


def megabytes_of(request):
    """Of the corpus that it reads."""
    corpus = requests.corpus_of(request)
    with suppress(OSError, ValueError):
        return json.loads(store.file(corpus, requests.MANIFEST).read_bytes())["bytes"] / 1e6
    return (text_bytes(corpus.source) or 0) / 1e6


def by_text(base, per_megabyte, sample=lambda request: math.inf):
    """A request that follows the size of the corpus, or of the `sample` that the job takes."""

    def amount(wildcards):
        request = request_of(wildcards)
        return base + per_megabyte * min(sample(request), megabytes_of(request))

    return doubling(amount)


def cutting_threads(wildcards):
    """While a job waits for two cores, one stands idle. Only a large corpus makes up for that."""
    return 1 if 0 < megabytes_of(request_of(wildcards)) < 50 else 2


def needs_for(request):
    if isinstance(request, requests.PretrainedRequest):
        return needs_of_published(store, request)
    if isinstance(request, requests.RunRequest):
        return needs_of(store, request)
    if isinstance(request, requests.ScoreRequest):
        return needs_of(store, request.run, request.windows)
    each = needs_for(request.scores)
    return each._replace(minutes=len(request.pairs) * each.minutes)


def by_model(name):
    return lambda wildcards: getattr(needs_for(request_of(wildcards)), name)


def gpus(wildcards):
    """`auto` asks a cluster for none. Here it takes what there is, unless conda's torch cannot."""
    needs = needs_for(request_of(wildcards))
    if not (workflow.local_exec and visible_cards()):
        return needs.gpus
    # A job that needs more than there are must still start, to say so.
    return min(needs.gpus if DEPLOYED else needs.local_gpus, len(visible_cards()))


def take_turns_on_cards(scheduler):
    """One job on each, unless `--resources gpu=N` says otherwise."""
    if visible_cards() and "gpu" not in scheduler.global_resources:
        scheduler.global_resources["gpu"] = scheduler.resources["gpu"] = len(visible_cards())


MODEL_RESOURCES = {
    "mem_mb": doubling(by_model("megabytes")),
    "runtime": doubling(by_model("minutes")),
    "gpu": gpus,
    "nodes": 1,
}
TABLE_RESOURCES = {"mem_mb": doubling(2000), "runtime": doubling(20)}
# A profile from release 0.1.0 names no partition for scoring, which needs what the checks need.
CHECKING = workflow.resource_settings.overwrite_resources.get("check_trained", {})
SCORING_PARTITION = {name: CHECKING[name].raw for name in CHECKING if name == "slurm_partition"}

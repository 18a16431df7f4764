"""The published models that a study scores."""

from dataclasses import dataclass
from typing import Annotated

from reversal_invariance.corpus.settings import Reversal
from reversal_invariance.settings import Name, Setting, Text, Values, listed


@dataclass(frozen=True)
class Pretrained:
    name: Annotated[Name, Setting("What the tables call it.")]
    model: Annotated[Text, Setting("A causal model's name on the Hugging Face Hub, or its folder.")]
    revision: Annotated[Text | None, Setting("A branch, tag or commit of `model`.")] = None
    reversed_model: Annotated[
        Text | None, Setting("A model of reversed text, to which `model` is compared.")
    ] = None
    reversed_revision: Annotated[Text | None, Setting("The same for `reversed_model`.")] = None
    reversal: Annotated[
        Reversal | None,
        Setting(
            "The unit by which `reversed_model`'s text was reversed. An exported model says so "
            "itself. For any other, the default is the corpus's."
        ),
    ] = None
    corpora: Annotated[Values[Name], Setting("Score only these texts.")] = listed()

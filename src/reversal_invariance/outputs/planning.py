"""The target `plan`: the runs, tokens, FLOPs, disk and time that a whole config needs."""

from reversal_invariance.study.design import Study
from reversal_invariance.study.forecast import forecast
from reversal_invariance.study.plan import plan


def show(study: Study, cores: str) -> None:
    print("", *plan(study), *forecast(study, int(cores)), "", sep="\n")

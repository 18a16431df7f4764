from reversal_invariance.errors import StudyError
from reversal_invariance.store.files import Record
from reversal_invariance.study.command import run
from reversal_invariance.study.design import Study
from reversal_invariance.study.fingerprints import Fingerprints
from reversal_invariance.study.forecast import forecast
from reversal_invariance.study.plan import plan


def main(config: Record, cores: int) -> None:
    """Print the runs, tokens, FLOPs, disk and time that a whole config needs."""
    try:
        study = Study(config)
    except StudyError:  # The text is not at hand yet.
        study = Study(config, Fingerprints(read_text=False))
    print("", *plan(study), *forecast(study, cores), "", sep="\n")


if __name__ == "__main__":
    run(main)

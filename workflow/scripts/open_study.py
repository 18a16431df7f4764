from reversal_invariance.outputs.opening import open_study
from reversal_invariance.store.files import Record
from reversal_invariance.study.command import run
from reversal_invariance.study.outline import study_of


def main(outline: Record) -> None:
    """Set aside what another config, text or version of the code left in the study's folder."""
    if aside := open_study(study_of(outline), outline):
        print(f"Earlier results were moved to {aside}.")


if __name__ == "__main__":
    run(main)

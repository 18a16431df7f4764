from pathlib import Path

from reversal_invariance.outputs.gathering import gather
from reversal_invariance.study.command import run
from reversal_invariance.study.outline import open_outline
from reversal_invariance.training.experiments.settings import HYPOTHESES
from reversal_invariance.verdicts.claims.register import claim_table
from reversal_invariance.verdicts.experiments import pooled_table
from reversal_invariance.verdicts.register import tables_of
from reversal_invariance.verdicts.tables import read_tables, table_of, write_table


def main(outline: Path, experiment: str) -> None:
    """Pool an experiment's runs over seeds, and judge its claim."""
    study = open_outline(outline)
    statistics = study.config.statistics
    pooled, each = (Path(study.paths.table(name)) for name in tables_of(experiment))
    runs = table_of(each.stem, gather(study, study.answers(experiment), ["answers"])["answers"])
    write_table(runs, each)
    write_table(pooled_table(pooled.stem, runs, statistics.alpha), pooled)
    finding = claim_table(read_tables([each]), statistics).filter(claim=HYPOTHESES[experiment])
    write_table(finding, Path(study.paths.claim(experiment)))
    print("{claim}: {verdict}. {evidence}".format_map(finding.row(0, named=True)))


if __name__ == "__main__":
    run(main)

from pathlib import Path

from reversal_invariance.analysis.claims.register import claim_table
from reversal_invariance.analysis.experiments import pooled_table
from reversal_invariance.analysis.settings import Statistics
from reversal_invariance.analysis.tables import read_tables, table_of, write_table
from reversal_invariance.command import run
from reversal_invariance.layout import HYPOTHESES
from reversal_invariance.storage import read_record


def main(
    experiment: str, records: list[Path], statistics: Statistics, tables: list[Path], claim: Path
) -> None:
    """Pool an experiment's runs over seeds, and judge its claim."""
    pooled, each = tables
    runs = table_of(each.stem, (row for path in records for row in read_record(path)["rows"]))
    write_table(runs, each)
    write_table(pooled_table(pooled.stem, runs, statistics.alpha), pooled)
    finding = claim_table(read_tables([each]), statistics).filter(claim=HYPOTHESES[experiment])
    write_table(finding, claim)
    print("{claim}: {verdict}. {evidence}".format_map(finding.row(0, named=True)))


if __name__ == "__main__":
    run(main)

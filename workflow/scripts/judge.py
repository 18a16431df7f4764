from pathlib import Path

from reversal_invariance.analysis.claims.register import claim_table
from reversal_invariance.analysis.gaps import band_table, gap_table, null_table
from reversal_invariance.analysis.pairings import pairing_table
from reversal_invariance.analysis.settings import Statistics
from reversal_invariance.analysis.tables import read_tables, write_table
from reversal_invariance.command import run


def main(measured: list[Path], statistics: Statistics, derived: list[Path]) -> None:
    """Derive the gaps and the verdicts from the measured tables."""
    tables = read_tables(measured)
    tables["gaps"] = gap_table(tables["runs"], statistics)
    tables["pairings"] = pairing_table(tables["runs"], statistics)
    tables["null"] = null_table(tables["runs"], tables["twins"], statistics)
    tables["bands"] = band_table(tables["curves"], statistics)
    tables["claims"] = claim_table(tables, statistics)
    for path in derived:
        write_table(tables[path.stem], path)


if __name__ == "__main__":
    run(main)

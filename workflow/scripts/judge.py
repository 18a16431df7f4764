from pathlib import Path

from reversal_invariance.analysis.claims.register import claim_table
from reversal_invariance.analysis.gaps import band_table, gap_table, null_table
from reversal_invariance.analysis.pairings import pairing_table
from reversal_invariance.analysis.settings import Statistics
from reversal_invariance.analysis.summary import summary_html
from reversal_invariance.analysis.tables import read_tables, write_table
from reversal_invariance.command import run
from reversal_invariance.storage import atomic, read_record


def main(
    measured: list[Path],
    manifests: list[Path],
    statistics: Statistics,
    derived: list[Path],
    verdicts: Path,
) -> None:
    """Derive the gaps and the verdicts from the measured tables."""
    corpora = [read_record(path) for path in manifests]
    tables = read_tables(measured)
    tables["gaps"] = gap_table(tables["runs"], statistics)
    tables["pairings"] = pairing_table(tables["runs"], statistics)
    tables["null"] = null_table(tables["runs"], tables["twins"], statistics)
    tables["bands"] = band_table(tables["curves"], statistics)
    tables["claims"] = claim_table(tables, statistics)
    for path in derived:
        write_table(tables[path.stem], path)
    with atomic(verdicts) as scratch:
        scratch.write_text(summary_html(tables, corpora), encoding="utf-8")


if __name__ == "__main__":
    run(main)

from pathlib import Path

from reversal_invariance.analysis.tables import read_tables
from reversal_invariance.command import run
from reversal_invariance.report.evidence import evidence_html
from reversal_invariance.report.summary import summary_html
from reversal_invariance.storage import atomic, read_record

_CAPTIONS = Path(__file__).parent.parent / "report"


def main(tables: list[Path], figures: list[Path], manifests: list[Path], page: Path) -> None:
    """Write the report's opening page: the verdicts, and the evidence for each."""
    loaded, files = read_tables(tables), {path.name: path for path in tables + figures}
    summary = summary_html(loaded, map(read_record, manifests))
    with atomic(page) as scratch:
        parts = [summary, "<h2>The evidence</h2>", *evidence_html(loaded, files, _CAPTIONS)]
        scratch.write_text("\n".join(parts), encoding="utf-8")


if __name__ == "__main__":
    run(main)

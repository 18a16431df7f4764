"""Writes the report, and the lines with which a study ends."""

from pathlib import Path

from reversal_invariance.corpus.settings import credit_of
from reversal_invariance.outputs.copies import used_corpora
from reversal_invariance.report.closing import closing_lines
from reversal_invariance.report.evidence import embedded_figures, embedded_tables
from reversal_invariance.report.figures.register import FIGURES
from reversal_invariance.report.findings import Findings
from reversal_invariance.report.page import report_page
from reversal_invariance.store.files import read_record, write_text
from reversal_invariance.study.design import Study
from reversal_invariance.study.grid import CORPUS_SECTIONS
from reversal_invariance.study.source_code import ROOT
from reversal_invariance.verdicts.tables import read_tables

_CAPTIONS = ROOT / "workflow/report"


def write(study: Study) -> None:
    paths = study.paths
    files = {name: Path(paths.table(name)) for name in study.tables}
    pictures = {n: Path(paths.figure(n, "png")) for n in study.figures if FIGURES[n].in_report}
    sources = (variant.sources[name] for name, variant in used_corpora(study, CORPUS_SECTIONS))
    credits = {source.name: credit for source in sources if (credit := credit_of(source))}
    findings = Findings(read_tables(files.values()), study.resolved)
    page = report_page(
        findings,
        read_record(Path(paths.provenance)),
        credits,
        embedded_figures(pictures, _CAPTIONS),
        embedded_tables(findings.tables, files, _CAPTIONS),
    )
    write_text(Path(paths.answer), closing_lines(findings, paths.report))
    write_text(Path(paths.report), page)

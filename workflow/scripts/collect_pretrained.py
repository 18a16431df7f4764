from pathlib import Path

import polars as pl

from reversal_invariance.config.axes import as_label
from reversal_invariance.measurement.pretrained.tables import PRETRAINED_TABLES, READINGS
from reversal_invariance.outputs import provenance
from reversal_invariance.outputs.gathering import gather
from reversal_invariance.store.files import write_record
from reversal_invariance.study.command import run
from reversal_invariance.study.outline import open_outline
from reversal_invariance.verdicts.tables import table_of, write_table

_ROOT = Path(__file__).parents[2]


def main(outline: Path) -> None:
    """Write the tables of the published models, and record which files were scored."""
    study = open_outline(outline)
    rows = gather(study, study.pretrained(), (table.name for table in PRETRAINED_TABLES))
    entries = {entry.name: entry for entry in study.config.pretrained}
    for row in rows[READINGS.name]:
        entry = entries[row["model"]]
        source = entry.reversed_model if row["reading"] == "reversed" else entry.model
        row["source"] = as_label(source)
    tables = {name: table_of(name, found) for name, found in rows.items()}
    for name, table in tables.items():
        write_table(table, Path(study.paths.table(name)))
    record = {"config": study.resolved, "code": provenance.describe_code(_ROOT)}
    record |= provenance.describe_pretrained(study)
    write_record(Path(study.paths.pretrained_provenance), record)
    shown = ("model", "corpus", "context", "reading", "bits_per_byte", "residual", "status")
    with pl.Config(tbl_rows=-1, tbl_hide_dataframe_shape=True, tbl_hide_column_data_types=True):
        print(tables[READINGS.name].select(shown))


if __name__ == "__main__":
    run(main)

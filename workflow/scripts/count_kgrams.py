from pathlib import Path

from tokenizers import Tokenizer

from reversal_invariance.command import run
from reversal_invariance.corpus.settings import SPLITS
from reversal_invariance.corpus.store import sample_documents
from reversal_invariance.information import symbols
from reversal_invariance.information.measure import measure
from reversal_invariance.information.settings import Counting
from reversal_invariance.storage import read_record, write_record
from reversal_invariance.synthetic.kinds import build_process


def main(
    documents: Path,
    manifest: Path,
    unit: str,
    tokenizer: list[Path],
    settings: Counting,
    rows: Path,
) -> None:
    """Estimate entropy and divergence from the k-grams of one unit."""
    corpus = read_record(manifest)
    parameters = corpus["source"].get("synthetic")
    texts = sample_documents(documents, SPLITS, settings.max_mb)
    if unit == "token":
        stream = symbols.tokens(texts, Tokenizer.from_file(str(tokenizer[0])))
    else:
        stream = symbols.READERS[unit](texts)
    del texts
    process = build_process(parameters) if parameters else None
    tables = measure(stream, settings.max_order, settings.alpha, process)
    labels = {"corpus": corpus["corpus"], "unit": unit}
    write_record(rows, {name: [labels | row for row in table] for name, table in tables.items()})


if __name__ == "__main__":
    run(main)

"""All k-gram statistics of one stream, beside its shuffled null and the truth."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from reversal_invariance.corpus.synthetic.process import Process
from reversal_invariance.corpus.synthetic.truth import true_divergence, true_entropy
from reversal_invariance.measurement.information import divergence
from reversal_invariance.measurement.information.divergence import Divergences
from reversal_invariance.measurement.information.entropy import entropies, entropy_rows
from reversal_invariance.measurement.information.kgrams import FOLDS, count_kgrams, highest_order
from reversal_invariance.measurement.information.symbols import Stream
from reversal_invariance.store.files import Record


def _estimates(by_order: Mapping[int, Divergences | None], alpha: float) -> Iterator[Record]:
    for order in sorted(by_order)[1:]:
        found, shorter = by_order[order], by_order[order - 1]
        rows: dict[str, Record] = {"plug-in": {}, "variational": {}}
        if found and shorter:
            rows["plug-in"] = divergence.plug_in(found, shorter, alpha)
            rows["variational"] = divergence.variational(found, order, alpha)
        yield from ({"estimator": name, "order": order} | row for name, row in rows.items())


def measure(
    stream: Stream, max_order: int, alpha: float, process: Process | None = None
) -> dict[str, list[Record]]:
    """Rows of entropy.csv, divergence.csv and patterns.csv."""
    tables: dict[str, list[Record]] = defaultdict(list)
    if len(stream.symbols) < FOLDS:
        return tables
    versions = {"forward": lambda: stream, "reversed": stream.reversed, "shuffled": stream.shuffled}
    for direction, version in versions.items():
        entropy, found = {}, {}
        for grams in count_kgrams(version(), highest_order(stream, max_order)):
            entropy[grams.order] = entropies(grams)
            if direction != "reversed":
                found[grams.order] = divergence.divergences(grams)
            if direction == "forward" and grams.order == 2:
                tables["patterns"] += divergence.leading_patterns(grams, stream.names)
        shuffled = direction == "shuffled"
        for row in entropy_rows(entropy):
            truth = None if shuffled else true_entropy(process, row["order"])
            tables["entropy"].append(row | {"direction": direction, "truth": truth})
        for row in _estimates(found, alpha):
            if shuffled:
                row |= {"estimator": f"{row['estimator']}-shuffled", "truth": 0.0}
            else:
                row["truth"] = true_divergence(process, row["estimator"], row["order"])
            tables["divergence"].append(row)
    return tables

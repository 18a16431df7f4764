from reversal_invariance.imports import load
from reversal_invariance.measurement.cell import TrainedCell
from reversal_invariance.measurement.register import MEASUREMENTS
from reversal_invariance.store.paths import Store
from reversal_invariance.store.requests import MeasurementRequest
from reversal_invariance.study.command import run


def main(study: str, request: MeasurementRequest) -> None:
    """Make one registered measurement on the pairs of one cell."""
    store, measure = Store(study), load(MEASUREMENTS[request.name].place)
    store.write_rows(request, measure(TrainedCell(store, request)))


if __name__ == "__main__":
    run(main)

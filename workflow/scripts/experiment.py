from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from reversal_invariance.command import run
from reversal_invariance.environment import describe_environment
from reversal_invariance.experiments.register import build_task
from reversal_invariance.model.transformer import Transformer
from reversal_invariance.objectives.register import objective_class
from reversal_invariance.objectives.settings import NLL
from reversal_invariance.storage import write_record
from reversal_invariance.training.job import resumable
from reversal_invariance.training.progress import Progress
from reversal_invariance.training.run import train_run
from reversal_invariance.training.settings import Job


def main(
    job: Job, settings: dict[str, Any], windows: list[Path], threads: int, record: Path
) -> None:
    """Train one model on one task, with the compute that NLL gets, and examine it."""
    task = build_task(job, settings, windows)
    steps = max(1, round(job.training.steps / objective_class(job.training.objective.kind).passes))
    job = replace(job, training=replace(job.training, steps=steps))
    with resumable(record, job, task.windows, threads) as setting:
        torch.manual_seed(job.seed)
        model = Transformer(job.architecture, task.windows.vocab_size)
        measured = train_run(model, "forward", setting, Progress(job.title, ["forward"], steps))
        rows = list(task.examine(model.to(measured["device"])))
        if job.training.objective.kind != NLL:
            rows.append({"measure": "term", "value": measured.get("term")})
        labels = {**job.labels, **task.labels, "seed": job.seed, "steps": steps}
        rows = [labels | row | {"status": measured["status"]} for row in rows]
        if measured["status"] != "finished":
            rows = [row | {"value": None, "chance": None} for row in rows]
        write_record(record, {"rows": rows, "environment": describe_environment()})


if __name__ == "__main__":
    run(main)

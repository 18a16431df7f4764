"""What every training script does around its runs."""

import hashlib
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch

from reversal_invariance.digest import files_digest, modules_of
from reversal_invariance.model.devices import find_device, uses_bfloat16
from reversal_invariance.tokenization.windows import Windows
from reversal_invariance.training.checkpoint import Checkpoints
from reversal_invariance.training.engine import is_first_rank
from reversal_invariance.training.run import Setting
from reversal_invariance.training.settings import Job


@contextmanager
def resumable(result: Path, job: Job, windows: Windows, threads: int) -> Iterator[Setting]:
    """Keep checkpoints beside `result` until the block has written it.

    They are no output of the rule, since Snakemake deletes those when a job fails.
    """
    torch.set_num_threads(max(1, threads // job.training.devices))
    device = find_device(job.training.device, job.training.devices)
    code = files_digest(modules_of(Path(sys.argv[0])))
    # A retry on another kind of node must not give the two directions different arithmetic.
    arithmetic = (device, uses_bfloat16(device), torch.__version__)
    key = hashlib.sha256(repr((code, windows.digest, job, arithmetic)).encode())
    checkpoints = Checkpoints(result.with_suffix(".checkpoints"), key.hexdigest())
    yield Setting(windows, job.training, job.evaluation, job.seed, checkpoints, device)
    if is_first_rank():
        shutil.rmtree(checkpoints.folder)

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from reversal_invariance.command import run
from reversal_invariance.storage import atomic

_WORKFLOW = Path(__file__).parent.parent


def main(config: dict[str, Any], resolved: Path, report: Path) -> None:
    """Record the whole config, and have Snakemake write its report on the finished study."""
    with atomic(resolved) as scratch:
        scratch.write_text(json.dumps(config, indent=1) + "\n", encoding="utf-8")
    # Snakemake reports only from its command line. The run that called us holds the lock.
    command = [
        *(sys.executable, "-m", "snakemake", "tables", "figures", "--nolock", "--quiet", "all"),
        *("--snakefile", _WORKFLOW.parent / "Snakefile", "--configfile", resolved),
        *("--report", report, "--report-stylesheet", _WORKFLOW / "report" / "style.css"),
    ]
    subprocess.run(list(map(str, command)), check=True)


if __name__ == "__main__":
    run(main)

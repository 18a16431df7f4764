"""Runs the reversal-invariance workflow in the current folder.

  reversal-invariance init [PRESET]           write a starter config, and a SLURM profile
  reversal-invariance [TARGET] [OPTION ...]   run Snakemake, with any of its options

For example:

  reversal-invariance init smoke
  reversal-invariance --cores 2 --configfile smoke.yaml

`snakemake --help` lists the options.
"""

import argparse
import os
import shutil
import sys
from pathlib import Path

from reversal_invariance import SNAKEFILE
from reversal_invariance.config_files import read_config
from reversal_invariance.errors import StudyError

_ROOT = Path(SNAKEFILE).parent
_PROFILE = Path("profiles/slurm/config.yaml")


def _init(names: list[str]) -> None:
    presets = {file.stem: file for file in sorted(_ROOT.glob("config/*.yaml"))}
    del presets["config"], presets["schema"]
    name = " ".join(names) or "starter"
    if name not in presets:
        sys.exit(f"Error: there is no preset {name!r}. Use one of: {', '.join(presets)}.")
    config = Path(presets[name].name)
    if config.exists():
        sys.exit(f"Error: {config} exists. Move it away first.")
    shutil.copyfile(presets[name], config)
    if not _PROFILE.exists():
        _PROFILE.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(_ROOT / _PROFILE, _PROFILE)
    print(f"Wrote {config}. Run it with: reversal-invariance --cores all --configfile {config}")


def _check_configs(arguments: list[str]) -> None:
    """Snakemake parses them before the workflow can, and has no limit on their size."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="*", type=Path, default=[])
    try:
        for file in filter(Path.is_file, parser.parse_known_args(arguments)[0].configfile):
            read_config(file)
    except StudyError as error:
        sys.exit(f"Error in the config: {error}")


def main() -> None:
    arguments = sys.argv[1:]
    if arguments in ([], ["-h"], ["--help"]):
        print(__doc__, end="")
    elif arguments[0] == "init":
        _init(arguments[1:])
    else:
        _check_configs(arguments)
        command = [sys.executable, "-P", "-m", "snakemake", "--snakefile", SNAKEFILE, *arguments]
        os.execv(sys.executable, command)

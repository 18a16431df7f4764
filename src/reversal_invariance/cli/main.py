"""Is a text harder for a language model to learn backwards?

  reversal-invariance ask PATH                a first answer, in minutes; see `ask --help`
  reversal-invariance init [PRESET]           write a starter config, and a SLURM profile
  reversal-invariance [TARGET] [OPTION ...]   run a study, with any of Snakemake's options
  reversal-invariance upgrade --configfile F  bring an older config and its results up to date

For example:

  reversal-invariance ask letters.txt
  reversal-invariance plan --cores all --configfile ask-letters.yaml
  reversal-invariance --cores all --configfile ask-letters.yaml

--config training.steps=20 "grid.seeds=[0, 1]" sets keys over those of the config file.
--snakemake-output shows Snakemake's own output in place of the progress display.
`snakemake --help` lists the other options.
"""

import os
import shutil
import sys
from pathlib import Path

from reversal_invariance import SNAKEFILE
from reversal_invariance.cli.command_line import CommandLine, read_command_line
from reversal_invariance.cli.launching import become_snakemake
from reversal_invariance.config.files import read_config
from reversal_invariance.errors import StudyError, explained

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


def _ask(arguments: list[str]) -> None:
    """Its libraries are imported late, so that help and mistakes are answered at once."""
    from reversal_invariance.cli.options import in_options, parse

    options = parse(arguments)
    from reversal_invariance.cli.ask import ask

    try:
        ask(options)
    except StudyError as error:
        sys.exit(f"Error: {in_options(str(error))}")


def _upgrade(arguments: list[str]) -> None:
    from reversal_invariance.upgrade.command import main

    main(arguments)


def _check_configs(line: CommandLine) -> None:
    """Snakemake takes seconds to start, and parses a config of any size before the workflow can."""
    # A profile may change the config, or the folder that its paths start from.
    has_profile = "SNAKEMAKE_PROFILE" in os.environ or (
        Path("profiles/default").exists() and Path.cwd() != _ROOT
    )
    with explained("Error in the config"):
        configs = [read_config(file) for file in line.configfiles if file.is_file()]
    if not (has_profile or line.has_other_options) and len(configs) == len(line.configfiles) == 1:
        _check_study(configs[0], line)


def _check_study(config: object, line: CommandLine) -> None:
    from reversal_invariance.config.as_written import typed
    from reversal_invariance.study.design import Study
    from reversal_invariance.study.fingerprints import Fingerprints
    from reversal_invariance.upgrade.detection import refuse_earlier

    if isinstance(config, dict) and "__use_yte__" not in config:
        with explained():
            refuse_earlier(given := typed(config), line.configfiles)
        with explained("Error in the config"):
            Study(given, Fingerprints(read_text="plan" not in line.targets))


def _run(arguments: list[str]) -> None:
    line = read_command_line(arguments)
    with explained():
        for_snakemake = line.for_snakemake()
    _check_configs(line)
    become_snakemake(*for_snakemake)


def main() -> None:
    arguments = sys.argv[1:]
    commands = {"ask": _ask, "init": _init, "upgrade": _upgrade}
    try:
        if arguments in ([], ["-h"], ["--help"]):
            print(__doc__, end="")
        elif arguments[0] in commands:
            commands[arguments[0]](arguments[1:])
        else:
            _run(arguments)
    except KeyboardInterrupt:
        print("Interrupted. Run the same command again to resume.", file=sys.stderr)
        sys.exit(130)

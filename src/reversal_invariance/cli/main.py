"""Is a text harder for a language model to learn backwards?

  reversal-invariance ask PATH                a first answer, in minutes; see `ask --help`
  reversal-invariance init [PRESET]           write a starter config, and a SLURM profile
  reversal-invariance [TARGET] [OPTION ...]   run a study, with any of Snakemake's options

For example:

  reversal-invariance ask letters.txt
  reversal-invariance plan --cores all --configfile ask-letters.yaml
  reversal-invariance --cores all --configfile ask-letters.yaml

--snakemake-output shows Snakemake's own output in place of the progress display.
`snakemake --help` lists the other options.
"""

import argparse
import os
import shutil
import sys
from pathlib import Path

from reversal_invariance import SNAKEFILE
from reversal_invariance.cli.launching import PLAIN_OUTPUT, become_snakemake
from reversal_invariance.config.files import read_config
from reversal_invariance.errors import StudyError

_ROOT = Path(SNAKEFILE).parent
_PROFILE = Path("profiles/slurm/config.yaml")
_OUTPUT_FLAG = "--snakemake-output"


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
    from reversal_invariance.cli.options import parse

    options = parse(arguments)
    try:
        from reversal_invariance.cli.ask import ask

        ask(options)
    except StudyError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        print("Interrupted. Run the same command again to resume.", file=sys.stderr)
        sys.exit(130)


def _check_configs(arguments: list[str]) -> None:
    """Snakemake takes seconds to start, and parses a config of any size before the workflow can."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="*", type=Path, default=[])
    parser.add_argument("--cores", "-c", nargs="?")
    known, rest = parser.parse_known_args([a for a in arguments if a not in ("-n", "--dry-run")])
    # Another option or a profile may change the config, or the folder that its paths start from.
    has_profile = "SNAKEMAKE_PROFILE" in os.environ or (
        Path("profiles/default").exists() and Path.cwd() != _ROOT
    )
    is_whole = not has_profile and not any(part.startswith("-") for part in rest)
    try:
        configs = [read_config(file) for file in known.configfile if file.is_file()]
        if is_whole and len(configs) == len(known.configfile) == 1:
            _check_study(configs[0], has_text="plan" not in rest)
    except StudyError as error:
        sys.exit(f"Error in the config: {error}")


def _check_study(config: object, has_text: bool) -> None:
    from reversal_invariance.config.as_written import typed
    from reversal_invariance.study.design import Study
    from reversal_invariance.study.fingerprints import Fingerprints

    if isinstance(config, dict) and "__use_yte__" not in config:
        Study(typed(config), Fingerprints(read_text=has_text))


def main() -> None:
    arguments = [argument for argument in sys.argv[1:] if argument != _OUTPUT_FLAG]
    if _OUTPUT_FLAG in sys.argv:
        os.environ[PLAIN_OUTPUT] = "1"
    if arguments in ([], ["-h"], ["--help"]):
        print(__doc__, end="")
    elif arguments[0] == "ask":
        _ask(arguments[1:])
    elif arguments[0] == "init":
        _init(arguments[1:])
    else:
        _check_configs(arguments)
        become_snakemake(*arguments)

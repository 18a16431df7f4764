"""`reversal-invariance upgrade`: brings an older config and its results up to date."""

import argparse
import sys
from contextlib import chdir
from pathlib import Path

from reversal_invariance.errors import explained

_DESCRIPTION = """\
Bring a config and its results from release 0.1.0 or 0.2.0 up to date. The config is rewritten to
spell out the defaults that it had, so no finished run is trained again, and its original is kept
beside it. Stop the study's jobs first. It is safe to interrupt this, and to run it twice."""


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("reversal-invariance upgrade", description=_DESCRIPTION)
    parser.add_argument(
        *("--configfile", "--configfiles"),
        nargs="+",
        type=Path,
        default=[],
        metavar="FILE",
        help="the config that was run. For a preset, or several files, NAME.yaml is written.",
    )
    parser.add_argument(
        "--study",
        metavar="NAME",
        help="a study that no config file names. With no file, NAME.yaml is written.",
    )
    parser.add_argument(
        "--directory", "-d", type=Path, metavar="FOLDER", help="the folder that holds `results`"
    )
    parser.add_argument(
        "--old-defaults",
        action="store_true",
        help="spell out those of 0.2.0, or with no `version` of 0.1.0, even with no old results",
    )
    options = parser.parse_args(arguments)
    if not options.configfile and options.study is None:
        sys.exit("Error: Give --configfile FILE, or --study NAME for a study that had no config.")
    return options


def main(arguments: list[str]) -> None:
    """Its libraries are imported late, so that help and mistakes are answered at once."""
    options = _parse(arguments)
    files = [file.absolute() if options.directory else file for file in options.configfile]
    try:
        from reversal_invariance.upgrade.sources import find_source
        from reversal_invariance.upgrade.study import upgrade

        with explained(), chdir(options.directory or "."):
            for note in upgrade(find_source(files, options.study), options.old_defaults):
                print(note, flush=True)
    except OSError as error:
        sys.exit(f"Error: {error}. Mend that, and run the same command again.")
    except KeyboardInterrupt:
        print("Interrupted. Run the same command again to finish.", file=sys.stderr)
        sys.exit(130)

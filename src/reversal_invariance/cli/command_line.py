"""The command line of a study: Snakemake's own, with our display, and dotted keys in `--config`."""

import argparse
from pathlib import Path
from typing import NamedTuple

from reversal_invariance.cli.launching import LOGGER

_OUR_FLAG = "--snakemake-output"
# With any of these, the user has chosen what to see. The second lot can take values.
OUTPUT_FLAGS = (
    *(
        "--dry-run",
        "--dryrun",
        "-n",
        "--printshellcmds",
        "-p",
        "--verbose",
        "--debug",
        "--debug-dag",
    ),
    *(
        "--show-failed-logs",
        "--filegraph",
        "--d3dag",
        "--summary",
        "-S",
        "--detailed-summary",
        "-D",
    ),
    *(
        "--list-rules",
        "--list",
        "-l",
        "--list-target-rules",
        "--lt",
        "--list-input-changes",
        "--li",
    ),
    *("--list-params-changes", "--lp", "--list-untracked", "--lu", "--list-conda-envs"),
    *("--print-compilation", "--version", "-v", "--help", "-h"),
)
OUTPUT_OPTIONS = (
    *("--quiet", "-q", "--logger", "--dag", "--rulegraph", "--list-changes", "--lc", "--lint"),
    "--containerize",
)
# Snakemake's other short options, which can be joined to those above, as in `-kn` or `-nj4`.
SHORT_FLAGS = ("-a", "-f", "-F", "-k", "-t")
SHORT_OPTIONS = ("-d", "-e", "-j", "-O", "-P", "-R", "-s", "-T", "-U", "-w")


class CommandLine(NamedTuple):
    """What we need to know of it. Snakemake's own parser takes a second to import."""

    words: list[str]
    configfiles: list[Path]
    entries: list[str]  # of every `--config`
    targets: list[str]  # and the values of options that are not known here
    chooses_output: bool
    has_other_options: bool  # which may change the config, or the folder that its paths start from

    def for_snakemake(self) -> list[str]:
        words = [] if self.chooses_output else [LOGGER]
        words += (word for word in self.words if word != _OUR_FLAG)
        if self.entries:
            from reversal_invariance.config.dotted_keys import nested_entry

            # Snakemake reads only the last `--config`. What follows `--` are targets.
            end = words.index("--") if "--" in words else len(words)
            words[end:end] = ["--config", *map(nested_entry, self.entries)]
        return words


def read_command_line(words: list[str]) -> CommandLine:
    parser = argparse.ArgumentParser("reversal-invariance", add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="*", type=Path, default=[])
    parser.add_argument("--config", "-C", nargs="*", action="extend", default=[])
    parser.add_argument("--cores", "-c", nargs="?")
    parser.add_argument(_OUR_FLAG, *OUTPUT_FLAGS, dest="output", action="store_true", default=None)
    parser.add_argument(*OUTPUT_OPTIONS, dest="output", nargs="?", const=True)
    parser.add_argument(*SHORT_FLAGS, dest="other", action="store_true", default=None)
    parser.add_argument(*SHORT_OPTIONS, dest="other", nargs="?", const=True)
    known, rest = parser.parse_known_args(words)
    targets = [word for word in rest if not word.startswith("-")]
    has_other_options = bool(known.config or known.other or targets != rest)
    return CommandLine(
        words, known.configfile, known.config, targets, bool(known.output), has_other_options
    )

"""Reads the command line before Hydra does, to take more than its grammar would, and to explain mistakes."""

import argparse
from collections.abc import Sequence

from hoverpilot.cli.command import Command
from hoverpilot.config.compose import CONF
from hoverpilot.errors import ConfigError

_GROUPS = (
    "recipe",
    "search",
    "reward",
    "algo",
    "simulator",
    "aircraft",
    "exam",
    "routine",
    "env/observation",
    "env/boundary",
    "env/readiness",
)
_CHOICES = {
    "cfg": ("job", "hydra", "all"),
    "info": ("all", "config", "defaults", "defaults-tree", "plugins", "searchpath"),
}
RESOLVED = "resolved"


def parse(command: Command, arguments: Sequence[str]) -> argparse.Namespace:
    options = _parser(command).parse_intermixed_args(arguments)
    for flag, alone in (("cfg", RESOLVED), ("info", "all")):
        if (value := getattr(options, flag)) not in (None, alone, *_CHOICES[flag]):
            if "=" not in value:
                raise ConfigError(f"--{flag} takes one of {', '.join(_CHOICES[flag])}, and not {value!r}.")
            options.overrides.insert(0, value)
            setattr(options, flag, alone)
    if options.cfg == RESOLVED and options.package:
        options.cfg, options.resolve = "job", True
    if loose := [given for given in options.overrides if "=" not in given and not given.startswith("~")]:
        raise ConfigError(
            f"{loose[0]!r} is not key=value. Put no spaces around =, and quote a value that has some."
        )
    modes = [
        flag for flag in ("multirun", "run", "cfg", "info", "shell_completion") if getattr(options, flag)
    ]
    if len(modes) > 1:
        raise ConfigError(f"--{modes[0]} and --{modes[1]} do not go together. Leave one out.")
    return options


def showing(options: argparse.Namespace) -> list[str]:
    """The flags with which Hydra shows something, and runs nothing."""
    valued = [f"--{flag}={value}" for flag in ("cfg", "info", "package") if (value := getattr(options, flag))]
    switches = [
        flag for flag in ("resolve", "shell_completion", "hydra_help", "version") if getattr(options, flag)
    ]
    return [*valued, *(f"--{flag.replace('_', '-')}" for flag in switches)]


def _parser(command: Command) -> argparse.ArgumentParser:
    choices = "".join(
        f"\n  {group}: {', '.join(sorted(path.stem for path in (CONF / group).glob('*.yaml')))}"
        for group in _GROUPS
        if f"{group}=" in str(command.help)
    )
    parser = argparse.ArgumentParser(
        prog=f"hoverpilot {command.name}",
        usage="%(prog)s [key=value ...] [options]",
        description=str(command.help)
        + (choices and f"\nBuilt-in choices:{choices}\n")
        + "\nAny key in conf/ can be set as key=value. out=DIR chooses where results go.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("overrides", nargs="*", metavar="key=value")
    add("-m", "--multirun", action="store_true", help="run every combination of key=a,b,c")
    add("-cd", "--config-dir", metavar="DIR", help="your own configs, laid out as conf/ is")
    add("-cn", "--config-name", metavar="NAME", default=command.name, help="your own primary config")
    add("-c", "--cfg", nargs="?", const=RESOLVED, metavar="job|hydra|all", help="print the config and stop")
    add("--hydra-help", action="store_true", help="Hydra's other flags, such as --info and tab completion")
    add("-i", "--info", nargs="?", const="all", help=argparse.SUPPRESS)
    for flags in (("-cp", "--config-path"), ("-p", "--package")):
        add(*flags, help=argparse.SUPPRESS)
    for switch in (["-r", "--run"], ["--resolve"], ["-sc", "--shell-completion"], ["--version"]):
        add(*switch, action="store_true", help=argparse.SUPPRESS)
    return parser

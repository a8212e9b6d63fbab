"""`hoverpilot <command> ...`, which is the same as `python -m hoverpilot.<command> ...`."""

import os
import sys
from collections.abc import Sequence

from hoverpilot import cli, new
from hoverpilot.cli.command import NAMES, help_of


def run(name: str, arguments: Sequence[str]) -> int:
    """Runs the command of this name, and returns its exit status."""
    if name in NAMES:
        return cli.run(name, arguments)
    if name == "new":
        return new.run(arguments)
    if name in ("-sc", "--shell-completion"):
        return _complete(arguments)
    listed = "\n".join(f"  {command:<9} {help_of(command).splitlines()[0]}" for command in (*NAMES, "new"))
    usage = f"usage: hoverpilot <command> [key=value ...]\n\n{listed}\n\nEach command has a --help."
    if name in ("-h", "--help"):
        print(usage)
        return 0
    print(f"error: there is no command {name!r}.\n\n{usage}", file=sys.stderr)
    return 2


def _complete(arguments: Sequence[str]) -> int:
    """The shell's hook calls the bare program. We complete the command, and Hydra the rest."""
    line = os.environ.get("COMP_LINE", "").partition(" ")[2].lstrip()
    typed, space, _ = line.partition(" ")
    if any(word.startswith("query=") for word in arguments) and not space:
        print(*(name for name in (*NAMES, "new") if name.startswith(typed)), sep="\n")
        return 0
    return cli.run(typed if typed in NAMES else "train", ["--shell-completion", *arguments])


def main() -> None:
    name, *arguments = sys.argv[1:] or ["--help"]
    sys.exit(run(name, arguments))


if __name__ == "__main__":
    main()

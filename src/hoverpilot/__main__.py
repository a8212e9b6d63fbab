"""`hoverpilot <command> ...`, which is the same as `python -m hoverpilot.<command> ...`."""

import os
import sys
from collections.abc import Sequence

from hoverpilot import (
    audit,
    autotune,
    cli,
    collect,
    compare,
    doctor,
    emulate,
    evaluate,
    export,
    fly,
    identify,
    replay,
    search,
    train,
)

_MODULES = (
    train,
    evaluate,
    collect,
    identify,
    autotune,
    audit,
    compare,
    search,
    fly,
    export,
    replay,
    doctor,
    emulate,
)
COMMANDS: dict[str, cli.Command] = {module.COMMAND.name: module.COMMAND for module in _MODULES}


def run(name: str, arguments: Sequence[str]) -> int:
    """Returns the exit status."""
    if name in COMMANDS:
        return cli.run(COMMANDS[name], arguments)
    if name in ("-sc", "--shell-completion"):
        return _complete(arguments)
    lines = [f"  {one.name:<9} {str(one.help).splitlines()[0]}" for one in COMMANDS.values()]
    usage = "\n".join(
        ["usage: hoverpilot <command> [key=value ...]", "", *lines, "", "Each command has a --help."]
    )
    if name in ("-h", "--help"):
        print(usage)
        return 0
    print(f"error: there is no command {name!r}.\n\n{usage}", file=sys.stderr)
    return 2


def _complete(arguments: Sequence[str]) -> int:
    """The shell's hook calls the bare program. We complete the command, and Hydra the rest."""
    typed, _, _ = (after := os.environ.get("COMP_LINE", "").partition(" ")[2].lstrip()).partition(" ")
    if any(word.startswith("query=") for word in arguments) and typed == after:
        print(*(name for name in COMMANDS if name.startswith(typed)), sep="\n")
        return 0
    return cli.run(COMMANDS.get(typed, train.COMMAND), ["--shell-completion", *arguments])


def main() -> None:
    name, *arguments = sys.argv[1:] or ["--help"]
    sys.exit(run(name, arguments))


if __name__ == "__main__":
    main()

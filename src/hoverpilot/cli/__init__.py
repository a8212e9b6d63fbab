"""The command line: Hydra's entry, sweeps, and what the terminal shows."""

from hoverpilot.cli.command import Command
from hoverpilot.cli.entry import run

__all__ = ["Command", "run"]

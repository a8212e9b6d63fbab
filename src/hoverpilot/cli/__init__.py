"""The command line: Hydra's entry, sweeps, signals, and what the terminal shows."""

from hoverpilot.cli.command import Command
from hoverpilot.cli.entry import main, run

__all__ = ["Command", "main", "run"]

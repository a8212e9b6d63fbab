"""Runs a list of checked plans. A sweep, an ablation, a search and a DVC stage each only make such a list."""

from hoverpilot.engine.launcher import Job, Launcher
from hoverpilot.engine.missing import Work, is_done, run, run_alone

__all__ = ["Job", "Launcher", "Work", "is_done", "run", "run_alone"]

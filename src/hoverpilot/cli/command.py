"""What a command's module tells the command line about itself."""

import ast
import contextlib
import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hoverpilot.common import run_folder, shell
from hoverpilot.config.sources import PACKAGE
from hoverpilot.jobs.launcher import Launcher
from hoverpilot.plans.base import Plan

NAMES = (
    *("train", "evaluate", "collect", "identify", "autotune", "audit", "compare", "search", "ablate"),
    *("fly", "export", "replay", "doctor", "emulate"),
)


@dataclass(frozen=True)
class Command:
    plan: type[Plan]
    # Given the plan, and a Launcher if the plan launches. Hydra's callbacks get what it returns.
    run: Callable[..., float | None]
    next_command: Callable[[Any], list[str] | None] | None = None
    # Given a sweep's plans and its Launcher. Without it, the engine just runs them.
    sweep: Callable[[list[Any], Launcher], object] | None = None

    def claim(self, out: Path, refused: Sequence[str]) -> contextlib.AbstractContextManager[None]:
        """Keeps other commands out of the folder, and refuses one that holds any of these files."""
        if not self.plan.WRITES:
            return contextlib.nullcontext()
        advice = (
            f", or continue it with {shell.join(f'resume={out}')}"
            if run_folder.CHECKPOINT in self.plan.WRITES
            else ""
        )
        return run_folder.claim(out, refused, advice)


def load(name: str) -> Command:
    return importlib.import_module(f"hoverpilot.{name}").COMMAND


def help_of(name: str) -> str:
    """A command's help, which is its module's docstring. The module is not imported, as that is slow."""
    return str(ast.get_docstring(ast.parse((PACKAGE / f"{name}.py").read_bytes()), clean=False))

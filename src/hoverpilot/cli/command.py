"""What a command's module tells the command line about itself."""

import ast
import contextlib
import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hoverpilot.common import run_folder
from hoverpilot.config.compose import PACKAGE
from hoverpilot.config.plans import Plan

NAMES = (
    *("train", "evaluate", "collect", "identify", "autotune", "audit", "compare", "search", "ablate"),
    *("fly", "export", "replay", "doctor", "emulate"),
)


@dataclass(frozen=True)
class Command:
    plan: type[Plan]
    run: Callable[..., float | None]  # given the plan; it may return a cost, for a sweeper to minimise
    next_command: Callable[[Any], list[str]] | None = None
    # Given the first plan and the sweep's folder, it yields what to change in every job's plan.
    around_sweep: Callable[[Any, Path], contextlib.AbstractContextManager[dict[str, Any]]] | None = None
    launches: bool = False  # it has jobs of its own, so `run` also gets a Launcher

    def claim(self, out: Path, refused: Sequence[str]) -> contextlib.AbstractContextManager[None]:
        """Keeps other commands out of the folder, and refuses one that holds any of these files."""
        if not self.plan.WRITES:
            return contextlib.nullcontext()
        advice = f", or continue it with resume={out}" if run_folder.CHECKPOINT in self.plan.WRITES else ""
        return run_folder.claim(out, refused, advice)


def load(name: str) -> Command:
    return importlib.import_module(f"hoverpilot.{name}").COMMAND


def help_of(name: str) -> str:
    """Its module's docstring, read without the imports that the work needs."""
    return str(ast.get_docstring(ast.parse((PACKAGE / f"{name}.py").read_bytes()), clean=False))


def execute(plan: Plan) -> float | None:
    """Run a plan as one job among others, whose folder may already hold that plan."""
    command, saved = load(plan.command), run_folder.plan_file(plan.command)
    refused = [] if getattr(plan, "resume", None) else [name for name in plan.WRITES if name != saved]
    with command.claim(plan.out, refused):
        return command.run(plan)

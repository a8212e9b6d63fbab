"""What a command's module tells the command line about itself."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hoverpilot.common import run_folder
from hoverpilot.config.plans import BY_COMMAND, Train


@dataclass(frozen=True)
class Command:
    name: str
    help: str | None
    run: Callable[..., float | None]  # given the plan; it may return a cost, for a sweeper to minimise
    writes: Sequence[str]  # a folder that holds one of these is refused
    next_command: Callable[[Any], list[str]] | None = None
    # Given the first plan and the sweep's folder, it yields what to change in every job's plan.
    around_sweep: Callable[[Any, Path], contextlib.AbstractContextManager[dict[str, Any]]] | None = None
    launches: bool = False  # it has jobs of its own, so `run` also gets a Launcher

    @property
    def plan(self) -> Any:
        return BY_COMMAND[self.name]

    def claim(
        self, out: Path, *, resuming: bool = False, also: Sequence[str] = (), but: str = ""
    ) -> contextlib.AbstractContextManager[None]:
        if not (refused := [name for name in (*self.writes, *also) if name != but]):
            return contextlib.nullcontext()
        advice = f", or continue it with resume={out}" if issubclass(self.plan, Train) else ""
        return run_folder.claim(out, [] if resuming else refused, advice)

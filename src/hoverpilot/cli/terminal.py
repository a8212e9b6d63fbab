"""What the commands show while they work, and when they are done."""

import contextlib
import os
import re
import shlex
import subprocess
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from hoverpilot.common import run_folder
from hoverpilot.config.plans import EmulatedSimulator, Examined, Plan, RealFlightSimulator, Simulator
from hoverpilot.study.exam.scores import LABELS, errors, show
from hoverpilot.study.records import names_any
from hoverpilot.work.exam import Result

if TYPE_CHECKING:
    from hoverpilot.study.report.comparison import Comparison

RESET_S = 10.0  # a closed throttle, a wreck, and the trainer's own delay
_SHOWN = ("success_rate", "position_rms_m", "settling_time_s", "stick_movement")
_BLOCKS, _ASCII_BLOCKS = "▁▂▃▄▅▆▇█", "_.-:=+*#"


@contextlib.contextmanager
def progress(title: str, total: float) -> Iterator[Callable[..., None]]:
    """Yields `update(done, note="")`."""
    note_column = TextColumn("{task.fields[note]}", markup=False)
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        note_column,
    )
    with Progress(*columns, console=Console(), transient=True, refresh_per_second=2) as bar:
        task = bar.add_task(title, total=total, note="")
        yield lambda done, note="": bar.update(task, completed=done, note=note)


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Every cell is plain text, whatever brackets a user's name holds."""
    grid = Table(box=box.SIMPLE_HEAD, show_header=any(header), pad_edge=False)
    for column, name in enumerate(header):
        grid.add_column(Text(name), justify="right" if column else "left", overflow="fold")
    for row in rows:
        grid.add_row(*map(Text, row))
    console = Console()
    print(f"\n{title}")
    console.print(grid) if console.is_terminal else Console(width=200).print(grid)


def show_exam(pilot: str, plan: Examined, result: Result) -> None:
    metrics, flight = result.metrics, result.first_flight
    title = f"{pilot}: {plan.exam.name} exam, {plan.simulator.name}, {plan.episodes} episodes"
    table(title, ("", ""), [(label, show(name, metrics[name])) for name, label in LABELS.items()])
    if interrupted := metrics.get("interrupted_episodes"):
        print(f" Cut short by a pause, an outage or a reset, and flown again: {interrupted}")
    horizontal, height = errors(flight)
    blocks = _ASCII_BLOCKS if Console().options.ascii_only else _BLOCKS
    print(f" The first flight, {flight.duration_s:.0f} s, ending in {flight.termination_reason}:")
    for name, values in (("horizontal", horizontal), ("height", np.abs(height))):
        top = max(float(values.max()), 0.25)
        levels = np.interp(np.linspace(0, 1, 40), np.linspace(0, 1, len(values)), values) / top
        print(f" {name:<10} {''.join(blocks[round(level * 7)] for level in levels)}  0 to {top:.2f} m off")
    print()


def show_ranking(compared: "Comparison", out: Path) -> None:
    from hoverpilot.study.report.comparison import spread

    for where, rows in compared.estimates.items():
        table(
            f"{where or 'Each its own exam'}: interquartile means, with [95% intervals] or (each seed)",
            ("Design", *(LABELS[name] for name in _SHOWN)),
            [
                (
                    f"{rank}. {design.name}",
                    *(f"{show(name, row[name].iqm)} {spread(name, row[name])}".strip() for name in _SHOWN),
                )
                for rank, (design, row) in enumerate(zip(compared.designs, rows, strict=True), start=1)
            ],
        )
    flawed = [
        f"{design.name} fails its audit."
        for design in compared.designs
        if design.audit and not design.audit["passed"]
    ]
    print(*compared.verdicts(), *flawed, *compared.notes, sep="\n")
    print(f"\nThe report is {out / run_folder.REPORT}")


def announce(simulator: Simulator, flying_s: float, episodes: float, what: str = "This") -> None:
    """Say how long a job in real time will take."""
    real_time = isinstance(simulator, EmulatedSimulator) and simulator.clock == "realtime"
    if real_time or isinstance(simulator, RealFlightSimulator):
        print(f"{what} flies in real time: expect about {(flying_s + episodes * RESET_S) / 60:.1f} minutes.")


def simulator_overrides(plan: Plan) -> list[str]:
    """Without the quotes that we add for Hydra, where a value does not need them."""
    return [re.sub(r"='([\w./-]+)'$", r"=\1", one) for one in plan.overrides if names_any([one], "simulator")]


def command_line(command: str, *words: str) -> str:
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["python", "-m", f"hoverpilot.{command}", *words])


def suggest(command: str, *words: str) -> None:
    print("Next:", command_line(command, *words))

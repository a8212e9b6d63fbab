"""What the commands show while they work, and when they are done."""

import contextlib
import os
import shlex
import subprocess
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from hoverpilot.config.plans import Examined, Plan, Simulator, in_real_time
from hoverpilot.study.exam.scores import LABELS, Metrics, by_exam, errors, show
from hoverpilot.study.records import names_any
from hoverpilot.work.exam import Result

if TYPE_CHECKING:
    from hoverpilot.work.compare import Ranking

RESET_S = 10.0  # a closed throttle, a wreck, and the trainer's own delay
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
    exams = by_exam(metrics) or {plan.exam.name: metrics}
    rows = [(label, *(show(name, own[name]) for own in exams.values())) for name, label in LABELS.items()]
    table(f"{pilot}: {plan.episodes} episodes an exam, {plan.simulator.name}", ("", *exams), rows)
    for name, own in exams.items():
        if rates := [
            f"{own[key]:.0f}°/s {side}" for side in ("left", "right") if (key := f"roll_{side}_deg_s") in own
        ]:
            print(f" In {name} it rolled at {' and '.join(rates)}.")
    if interrupted := metrics.get("interrupted_episodes"):
        print(f" Cut short by a pause, an outage or a reset, and flown again: {interrupted}")
    horizontal, height = errors(flight)
    blocks = _ASCII_BLOCKS if Console().options.ascii_only else _BLOCKS
    print(
        f" First {plan.exam.name} flight, {flight.duration_s:.0f} s, ending in {flight.termination_reason}:"
    )
    for name, values in (("horizontal", horizontal), ("height", np.abs(height))):
        top = max(float(values.max()), 0.25)
        levels = np.interp(np.linspace(0, 1, 40), np.linspace(0, 1, len(values)), values) / top
        print(f" {name:<10} {''.join(blocks[round(level * 7)] for level in levels)}  0 to {top:.2f} m off")
    print()


def show_ranking(ranking: "Ranking", headline: str | None = None) -> None:
    from hoverpilot.study.report import verdict

    compared = ranking.compared
    rows = [
        (f"{rank}. {one.name}", {place: one.medians(place) for place in one.estimates})
        for rank, one in enumerate(compared.designs, start=1)
    ]
    for pilot in dict.fromkeys(pilot for own in compared.others.values() for pilot in own):
        rows.append((pilot, {place: own[pilot] for place, own in compared.others.items() if pilot in own}))
    table(
        "Success rate and horizontal error, as medians over seeds",
        ("Design", *(place.removeprefix("twin/") for place in compared.places)),
        [(name, *(_cell(own.get(place)) for place in compared.places)) for name, own in rows],
    )
    print(headline or verdict.headline(compared))
    for line in (*verdict.reasons(compared), *verdict.others(compared), *compared.notes):
        print(f"- {line}")
    print(f"\nThe report is {ranking.report}")
    show_charts(ranking.charts)


def _cell(metrics: Metrics | None) -> str:
    return (
        "  ".join(show(name, metrics[name]) for name in ("success_rate", "position_rms_m")) if metrics else ""
    )


def show_charts(url: str) -> None:
    print(f"With `mlflow ui` running, the charts are at {url}")


def announce(simulator: Simulator, flying_s: float, episodes: float, what: str = "This") -> None:
    """Say how long a job in real time will take."""
    if in_real_time(simulator):
        print(f"{what} flies in real time: expect about {(flying_s + episodes * RESET_S) / 60:.1f} minutes.")


def simulator_overrides(plan: Plan) -> list[str]:
    return [one for one in plan.overrides if names_any([one], "simulator")]


def command_line(command: str, *words: str) -> str:
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["python", "-m", f"hoverpilot.{command}", *words])


def suggest(command: str, *words: str) -> None:
    print("Next:", command_line(command, *words))

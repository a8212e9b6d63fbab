"""What the commands show while they work, and when they are done."""

import contextlib
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from rich import box
from rich.console import Console
from rich.progress import BarColumn, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.progress import Progress as ProgressBar
from rich.table import Table
from rich.text import Text

from hoverpilot.plans.base import Simulator, in_real_time
from hoverpilot.plans.estimate import RESET_S, duration

# Given a title and a total, it yields `update(done, note="")`.
Progress = Callable[[str, float], contextlib.AbstractContextManager[Callable[..., None]]]
LOG_EVERY_S = 60  # a file cannot show a progress bar, so it gets a line now and then
_BLOCKS, _ASCII_BLOCKS = "▁▂▃▄▅▆▇█", "_.-:=+*#"


@contextlib.contextmanager
def progress(title: str, total: float) -> Iterator[Callable[..., None]]:
    title_column = TextColumn("{task.description}", markup=False)
    note_column = TextColumn("{task.fields[note]}", markup=False)
    columns = (title_column, BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), note_column)
    console, said_at = Console(), time.monotonic()
    options: dict[str, Any] = {"transient": True, "refresh_per_second": 2, "speed_estimate_period": 600}
    with ProgressBar(*columns, console=console, **options) as bar:
        task = bar.add_task(title, total=total, note="")

        def update(done: float, note: str = "") -> None:
            nonlocal said_at
            bar.update(task, completed=done, note=note)
            if not console.is_terminal and time.monotonic() - said_at > LOG_EVERY_S:
                said_at, left = time.monotonic(), duration(bar.tasks[0].time_remaining or 0)
                print(f"{title}: {done / total:.0%} done, about {left} left. {note}".strip())

        yield update


@contextlib.contextmanager
def quietly(title: str, total: float) -> Iterator[Callable[..., None]]:
    yield lambda *_: None


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Prints a table. Every cell is plain text, whatever brackets a user's name holds."""
    grid = Table(box=box.SIMPLE_HEAD, show_header=any(header), pad_edge=False)
    for column, name in enumerate(header):
        grid.add_column(Text(name), justify="right" if column else "left", overflow="fold")
    for row in rows:
        grid.add_row(*map(Text, row))
    console = Console()
    print(f"\n{title}")
    console.print(grid) if console.is_terminal else Console(width=200).print(grid)


def sparkline(values: np.ndarray, width: int = 40) -> str:
    """A line of blocks that shows values from 0 to 1."""
    blocks = _ASCII_BLOCKS if Console().options.ascii_only else _BLOCKS
    levels = np.interp(np.linspace(0, 1, width), np.linspace(0, 1, len(values)), values)
    return "".join(blocks[round(level * (len(blocks) - 1))] for level in levels)


def show_links(links: dict[str, str]) -> None:
    print("With `mlflow ui` running:", *(f"  {name}: {url}" for name, url in links.items()), sep="\n")


def announce(simulator: Simulator, flying_s: float, episodes: float, what: str = "This") -> None:
    """Says how long a job in real time will take."""
    if in_real_time(simulator):
        print(f"{what} flies in real time: expect about {(flying_s + episodes * RESET_S) / 60:.1f} minutes.")

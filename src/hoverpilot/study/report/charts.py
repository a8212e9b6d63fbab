"""The report's figures, as inline SVG whose text is still text."""

import io
import math
import warnings
from collections import Counter
from collections.abc import Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from hoverpilot.common import run_folder
from hoverpilot.common.files import read_json
from hoverpilot.flight import CONTROLS
from hoverpilot.flight.flight import Flight
from hoverpilot.study.exam.scores import LABELS, errors
from hoverpilot.study.report.comparison import Comparison, Design
from hoverpilot.study.report.pictures import COLOURS, draw_boundary, tidy
from hoverpilot.study.report.statistics import interquartile_mean
from hoverpilot.task import Boundary

WIDTH_IN = 10.5
COLUMNS = 4
STICK_TRACE_S = 8.0


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def curve(design: Design, key: str) -> tuple[np.ndarray, np.ndarray]:
    """Steps, and (seeds, steps) values. A seed that has none yet at a step is NaN there."""
    found = [own[key] for run in design.runs if key in (own := read_json(run.folder / run_folder.CURVES))]
    steps = np.unique(np.concatenate([one["step"] for one in found] or [[]]))
    return steps, np.array([np.interp(steps, one["step"], one["value"], left=np.nan) for one in found])


def scores(comparison: Comparison, where: str | None) -> str:
    figure = Figure(figsize=(WIDTH_IN, 0.9 + 0.32 * len(comparison.designs)), layout="constrained")
    shown = ("success_rate", "position_rms_m", "settling_time_s", "stick_movement")
    for axes, name in zip(figure.subplots(1, len(shown), sharey=True), shown, strict=True):
        tidy(axes, title=LABELS[name])
        for row, estimates in enumerate(comparison.estimates[where]):
            estimate = estimates[name]
            seeds = [seed for seed in estimate.seeds if seed is not None]
            if estimate.interval:
                axes.barh(
                    row, np.ptp(estimate.interval), 0.55, estimate.interval[0], color=colour(row), alpha=0.25
                )
            axes.plot(seeds, [row] * len(seeds), "o", color=colour(row), markersize=3.5, alpha=0.8)
            if estimate.iqm is not None:
                axes.plot([estimate.iqm] * 2, [row - 0.33, row + 0.33], color="black", linewidth=1.2)
        top = 1.0 if name == "success_rate" else axes.dataLim.xmax if np.isfinite(axes.dataLim.xmax) else 1.0
        axes.set_xlim(-0.04 * (top or 1), 1.05 * (top or 1))
    figure.axes[0].set_yticks(
        range(len(comparison.designs)), [d.name for d in comparison.designs], parse_math=False
    )
    figure.axes[0].set_ylim(len(comparison.designs) - 0.5, -0.5)
    return _svg(figure)


def curves(designs: Sequence[Design], titles: dict[str, str]) -> str:
    figure, panels = _grid(len(titles), 2.2)
    for axes, (key, title) in zip(panels, titles.items(), strict=True):
        tidy(axes, "steps", title=title).xaxis.set_major_formatter(EngFormatter(sep=""))
        for index, design in enumerate(designs):
            steps, values = curve(design, key)
            if len(steps):
                seen = [column[~np.isnan(column)] for column in values.T]
                axes.fill_between(
                    steps, [*map(min, seen)], [*map(max, seen)], color=colour(index), alpha=0.15, linewidth=0
                )
                axes.plot(
                    steps, [interquartile_mean(column) for column in seen], color=colour(index), linewidth=1.4
                )
    return _svg(figure)


def shares(designs: Sequence[Design], parts: Sequence[dict[str, float]]) -> str:
    """One bar a design, divided among its parts."""
    names = list(dict.fromkeys(name for own in parts for name, value in own.items() if value > 0))
    figure = Figure(figsize=(WIDTH_IN, 1.0 + 0.3 * len(designs)), layout="constrained")
    axes = tidy(figure.subplots())
    left, bars = np.zeros(len(designs)), []
    for index, name in enumerate(names):
        widths = np.array([own.get(name, 0.0) / (sum(own.values()) or 1.0) for own in parts]) * 100
        bars.append(
            axes.barh(
                range(len(designs)),
                widths,
                0.7,
                left,
                color=matplotlib.colormaps["Set2"](index % 8),
                edgecolor="white",
            )
        )
        axes.bar_label(
            bars[-1],
            [f"{width:.0f}%" if width >= 5 else "" for width in widths],
            label_type="center",
            fontsize=8,
        )
        left += widths
    axes.set_yticks(range(len(designs)), [design.name for design in designs], parse_math=False)
    axes.set(xlim=(0, 100), ylim=(len(designs) - 0.5, -0.5), xticks=[])
    figure.legend(
        [bar[0] for bar in bars], names, loc="outside lower center", ncols=4, frameon=False, fontsize=8
    )
    return _svg(figure)


def endings(design: Design, where: str | None) -> dict[str, float]:
    counts: Counter[str] = Counter()
    for metrics in design.metrics(where):
        episodes, success, survival = (
            metrics[name] or 0 for name in ("episodes", "success_rate", "survival_rate")
        )
        counts.update(
            {
                "succeeded": round(episodes * success),
                "stayed up, but missed": round(episodes * (survival - success)),
            }
        )
        counts.update(
            {
                key.removeprefix("ended_"): int(count or 0)
                for key, count in metrics.items()
                if key.startswith("ended_")
            }
        )
    return dict(counts)


def trajectories(designs: Sequence[Design], flights: Sequence[Sequence[Flight]]) -> str:
    figure, panels = _grid(len(designs), 2.7)
    for index, (axes, design, own) in enumerate(zip(panels, designs, flights, strict=True)):
        tidy(axes, "east, m", "north, m" * (index % COLUMNS == 0), design.name)
        draw_boundary(axes, Boundary(**design.runs[0].config["exam"]["boundary"]))
        for flight in own:
            north, east = (flight.states.position[:, :2] - flight.centre).T
            axes.plot(east[::5], north[::5], color=colour(index), linewidth=0.7, alpha=0.7)
            if flight.terminated:
                axes.plot(east[-1], north[-1], "x", color="black", markersize=4)
    return _svg(figure)


def homing(designs: Sequence[Design], flights: Sequence[Sequence[Flight]]) -> str:
    figure, panels = _grid(len(designs), 2.1, share=True)
    for index, (axes, design, own) in enumerate(zip(panels, designs, flights, strict=True)):
        tidy(axes, "time, s", "from the target, m" * (index % COLUMNS == 0), design.name)
        for flight in own:
            axes.plot(
                flight.elapsed_s[::5],
                np.hypot(*errors(flight))[::5],
                color=colour(index),
                linewidth=0.7,
                alpha=0.7,
            )
        axes.set_ylim(0, 2.5)
    return _svg(figure)


def sticks(flights: Sequence[Sequence[Flight]]) -> str:
    figure, panels = _grid(len(CONTROLS), 2.1)
    for column, (axes, control) in enumerate(zip(panels, CONTROLS, strict=True)):
        tidy(axes, "time, s", title=control)
        for index, own in enumerate(flights):
            for flight in own[:1]:
                early = flight.elapsed_s <= STICK_TRACE_S
                axes.plot(
                    flight.elapsed_s[early], flight.actions[early, column], color=colour(index), linewidth=0.9
                )
    return _svg(figure)


def _grid(count: int, row_height_in: float, *, share: bool = False) -> tuple[Figure, list[Axes]]:
    rows = math.ceil(count / COLUMNS)
    figure = Figure(figsize=(WIDTH_IN, rows * row_height_in), layout="constrained")
    panels = list(figure.subplots(rows, COLUMNS, sharex=share, squeeze=False).flat)
    for unused in panels[count:]:
        unused.remove()
    return figure, panels[:count]


def _svg(figure: Figure) -> str:
    text = io.StringIO()
    with (
        matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "hoverpilot"}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser's fonts will draw it
        figure.savefig(text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return text.getvalue()[text.getvalue().index("<svg") :]

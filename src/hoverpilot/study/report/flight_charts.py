"""The report's figures of flights, at scales where designs differ."""

import textwrap
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from matplotlib.figure import Figure

from hoverpilot.flight import CONTROLS, Batch
from hoverpilot.flight.flight import Flight
from hoverpilot.study.exam.scores import errors, spin_errors_deg_s
from hoverpilot.study.report.charts import log_scale
from hoverpilot.study.report.comparison import Design
from hoverpilot.study.report.drawing import FONT_PT, colour, panel

Flights = Sequence[Sequence[Flight]]  # for each design
STICK_TRACE_S = 4.0
POINTS = 100
_TRACES: dict[str, Callable[[Flight], Batch]] = {
    "Horizontal error, m": lambda flight: errors(flight)[0],
    "Height error, m": lambda flight: np.abs(errors(flight)[1]),
    "Tilt, °": lambda flight: np.degrees(flight.states.tilt),
    "Spin, °/s": lambda flight: np.abs(spin_errors_deg_s(flight)),
}


def settling(by_design: Flights) -> Iterator[Figure]:
    """The median over the flights that are still in the air."""
    for title, trace in _TRACES.items():
        figure, axes = panel(title, "time, s")
        for index, flights in enumerate(by_design):
            if flights:
                times = np.linspace(0, max(flight.elapsed_s[-1] for flight in flights), POINTS)[1:]
                values = [np.interp(times, one.elapsed_s, trace(one), right=np.nan) for one in flights]
                axes.plot(times, np.nanmedian(values, axis=0), color=colour(index), linewidth=1.2)
        log_scale(axes)
        yield figure


def from_above(designs: Sequence[Design], by_design: Flights) -> Iterator[Figure]:
    """The part of each flight that the exam marks, all at one scale."""
    all_paths = [
        [
            _marked_cm(flight, design.runs[0].config["exam"]["window_s"])
            for flight in flights
            if not flight.terminated
        ]
        for design, flights in zip(designs, by_design, strict=True)
    ]
    reaches = [np.percentile(np.abs(np.concatenate(paths)), 98) for paths in all_paths if paths] or [10.0]
    reach_cm = 1.15 * max(min(max(reaches), 3 * np.median(reaches)), 0.1)
    for index, (design, paths, flights) in enumerate(zip(designs, all_paths, by_design, strict=True)):
        label = textwrap.shorten(f"{index + 1}. {design.label}", 32, placeholder="…")
        figure, axes = panel(label, "east, cm", "north, cm")
        for path in paths:
            north, east = path[::-10].T
            axes.plot(east, north, "-o", color=colour(index), linewidth=0.7, markersize=3, markevery=[0])
        if lost := len(flights) - len(paths):
            axes.text(
                0.04, 0.9, f"{lost} of {len(flights)} crashed", transform=axes.transAxes, fontsize=FONT_PT
            )
        axes.set(xlim=(-reach_cm, reach_cm), ylim=(-reach_cm, reach_cm), aspect="equal")
        yield figure


def _marked_cm(flight: Flight, window_s: float) -> Batch:
    offsets = flight.states.position[:, :2] - flight.targets[:, :2]
    return 100 * offsets[flight.elapsed_s >= flight.duration_s - window_s]


def sticks(by_design: Flights) -> Iterator[Figure]:
    for column, control in enumerate(CONTROLS):
        figure, axes = panel(control, "time, s")
        for index, flights in enumerate(by_design):
            for flight in flights[:1]:
                early = flight.elapsed_s <= STICK_TRACE_S
                axes.plot(
                    flight.elapsed_s[early], flight.actions[early, column], color=colour(index), linewidth=0.9
                )
        yield figure

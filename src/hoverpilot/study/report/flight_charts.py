"""The report's figures of flights, at scales where designs differ."""

from collections.abc import Callable, Sequence

import numpy as np

from hoverpilot.flight import CONTROLS, Batch
from hoverpilot.flight.flight import Flight
from hoverpilot.study.exam.scores import errors, spin_errors_deg_s
from hoverpilot.study.report.charts import log_scale
from hoverpilot.study.report.comparison import Design
from hoverpilot.study.report.drawing import COLUMNS, colour, grid, svg, tidy

Flights = Sequence[Sequence[Flight]]  # for each design
STICK_TRACE_S = 4.0
POINTS = 100
_TRACES: dict[str, Callable[[Flight], Batch]] = {
    "Horizontal error, m": lambda flight: errors(flight)[0],
    "Height error, m": lambda flight: np.abs(errors(flight)[1]),
    "Tilt, °": lambda flight: np.degrees(flight.states.tilt),
    "Spin, °/s": lambda flight: np.abs(spin_errors_deg_s(flight)),
}


def settling(flights: Flights) -> str:
    """The median over the flights that are still in the air."""
    figure, panels = grid(len(_TRACES), 2.6)
    for axes, (title, trace) in zip(panels, _TRACES.items(), strict=True):
        tidy(axes, "time, s", title=title)
        for index, own in enumerate(flights):
            if own:
                times = np.linspace(0, max(flight.elapsed_s[-1] for flight in own), POINTS)[1:]
                values = [np.interp(times, flight.elapsed_s, trace(flight), right=np.nan) for flight in own]
                axes.plot(times, np.nanmedian(values, axis=0), color=colour(index), linewidth=1.2)
        log_scale(axes)
    return svg(figure)


def from_above(designs: Sequence[Design], flights: Flights) -> str:
    """The part of each flight that the exam marks, all at one scale."""
    paths = [
        [
            100
            * (flight.states.position[:, :2] - flight.targets[:, :2])[
                flight.elapsed_s >= flight.duration_s - window_s
            ]
            for flight in own
            if not flight.terminated
        ]
        for design, own in zip(designs, flights, strict=True)
        for window_s in [design.runs[0].config["exam"]["window_s"]]
    ]
    reaches = [np.percentile(np.abs(np.concatenate(own)), 98) for own in paths if own] or [10.0]
    reach_cm = 1.15 * max(min(max(reaches), 3 * np.median(reaches)), 0.1)
    figure, panels = grid(len(designs), 2.95)
    for index, (axes, design, own) in enumerate(zip(panels, designs, paths, strict=True)):
        name = design.name if len(design.name) <= 28 else f"…{design.name[-27:]}"
        tidy(axes, "east, cm", "north, cm" * (index % COLUMNS == 0), f"{index + 1}. {name}")
        for path in own:
            axes.plot(
                *path[::-10, ::-1].T,
                color=colour(index),
                linewidth=0.7,
                marker="o",
                markersize=3,
                markevery=[0],
            )
        if lost := len(flights[index]) - len(own):
            axes.text(
                0.04, 0.92, f"{lost} of {len(flights[index])} crashed", transform=axes.transAxes, fontsize=9
            )
        axes.set(xlim=(-reach_cm, reach_cm), ylim=(-reach_cm, reach_cm), aspect="equal")
    return svg(figure)


def sticks(flights: Flights) -> str:
    figure, panels = grid(len(CONTROLS), 2.1)
    for column, (axes, control) in enumerate(zip(panels, CONTROLS, strict=True)):
        tidy(axes, "time, s", title=control)
        for index, own in enumerate(flights):
            for flight in own[:1]:
                early = flight.elapsed_s <= STICK_TRACE_S
                axes.plot(
                    flight.elapsed_s[early], flight.actions[early, column], color=colour(index), linewidth=0.9
                )
    return svg(figure)

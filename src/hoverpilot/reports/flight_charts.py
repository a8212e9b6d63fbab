"""The report's figures of flights, at scales where designs differ."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from matplotlib.figure import Figure

from hoverpilot.exams.audit.returns import Earnings
from hoverpilot.exams.rules import Exam
from hoverpilot.exams.scores import errors, score, spin_errors_deg_s
from hoverpilot.flight import Batch
from hoverpilot.flight.flight import Flight
from hoverpilot.reports.charts import log_scale
from hoverpilot.reports.design import Design
from hoverpilot.reports.drawing import colour, panel
from hoverpilot.reports.reasons import Reason
from hoverpilot.task import RewardConfig

Flights = Sequence[Sequence[Flight]]  # for each design
AFTER_A_CRASH_S = 2.0
POINTS = 100
_TRACES: dict[str, Callable[[Flight], Batch]] = {
    "Horizontal error, m": lambda flight: errors(flight)[0],
    "Height error, m": lambda flight: np.abs(errors(flight)[1]),
    "Tilt, °": lambda flight: np.degrees(flight.states.tilt),
    "Spin, °/s": lambda flight: np.abs(spin_errors_deg_s(flight)),
}


def settling(by_design: Flights) -> Iterator[Figure]:
    """Plots each design's errors, tilt and spin over time, as medians of the flights still in the air."""
    for title, trace in _TRACES.items():
        figure, axes = panel(title, "time, s")
        for index, flights in enumerate(by_design):
            if flights:
                times = np.linspace(0, max(flight.elapsed_s[-1] for flight in flights), POINTS)[1:]
                values = [np.interp(times, one.elapsed_s, trace(one), right=np.nan) for one in flights]
                axes.plot(times, np.nanmedian(values, axis=0), color=colour(index), linewidth=1.2)
        log_scale(axes)
        yield figure


def side_by_side(reason: Reason, designs: Sequence[Design]) -> tuple[int, str, list[Figure]] | None:
    """Plots both designs' flights and reward terms in the first episode that only the loser fails.

    Returns that episode's number, how it fails and the figures, or None if there is no such episode.
    """
    if not (reason.exam and reason.reward):
        return None
    exam, inks = reason.exam, [colour(designs.index(one)) for one in (reason.loser, reason.winner)]
    for episode, pair in enumerate(zip(*reason.flights, strict=False)):
        lost, won = (score(flight, exam) for flight in pair)
        if lost.failed_on and won.succeeded:
            how = f"ends by {lost.failed_on} after {pair[0].duration_s:.1f} s"
            if lost.survived:
                how = f"misses the limit on {lost.failed_on} over the last {exam.window_s:g} s"
            return episode, how, list(_panels(pair, inks, exam, reason.reward, lost.failed_on))
    return None


def _panels(
    pair: Sequence[Flight], inks: Sequence[str], exam: Exam, reward: RewardConfig, failed_on: str
) -> Iterator[Figure]:
    until_s, boundary = min(pair[0].duration_s + AFTER_A_CRASH_S, exam.duration_s), reward.boundary

    def drawn(title: str, values: Sequence[Batch], limits: Sequence[float] = ()) -> Figure:
        figure, axes = panel(title, "time, s")
        for flight, trace, ink in zip(pair, values, inks, strict=True):
            time_s = flight.elapsed_s[: len(trace)]
            shown = time_s <= until_s
            axes.plot(time_s[shown], trace[shown], color=ink, linewidth=1.2)
            if flight.terminated:
                axes.plot(time_s[-1], trace[-1], "x", color=ink, markersize=7, markeredgewidth=2)
        for limit in limits:
            axes.axhline(limit, color="black", linewidth=0.8, linestyle="--")
        if row := exam.hand_over(pair[0]):
            axes.axvspan(0, pair[0].elapsed_s[row], color="#e9edf2", zorder=0)
        return figure

    limits = {
        "position_rms_m": ("Horizontal error, m", exam.max_position_rms_m),
        "error_rms_m": ("Horizontal error, m", exam.max_error_rms_m),
        "altitude_rms_m": ("Height error, m", exam.max_altitude_rms_m),
        "spin_rms_deg_s": ("Spin, °/s", exam.max_spin_rms_deg_s),
    }
    if failed_on in limits:
        title, limit = limits[failed_on]
        missed = drawn(title, [_TRACES[title](one) for one in pair], [limit or 0])
        log_scale(missed.axes[0])
        yield missed
    order = 2 if boundary.shape == "cylinder" else np.inf
    away = [np.linalg.norm(one.states.position[:, :2] - one.centre, order, axis=1) for one in pair]
    yield drawn("From the centre, m", away, [boundary.limit_m])
    heights = [one.states.altitude_m for one in pair]
    yield drawn("Height, m", heights, [boundary.min_altitude_m, boundary.max_altitude_m])
    if failed_on != "spin_rms_deg_s":
        yield drawn("Spin, °/s", [spin_errors_deg_s(one) for one in pair])
    earned = [Earnings.of(one, reward).terms for one in pair]
    for name in reward.terms:
        traces = [np.append(np.nan, terms[name]) for terms in earned]  # the start earns nothing
        if np.ptp(np.concatenate([terms[name] for terms in earned])):
            yield drawn(name, traces)

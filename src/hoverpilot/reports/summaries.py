"""What a job prints when it ends: the scores of its exams, or the aircraft that it fitted."""

import numpy as np

from hoverpilot.common.validation import plain
from hoverpilot.exams import scores
from hoverpilot.exams.rules import Exam
from hoverpilot.flight.flight import Flight
from hoverpilot.physics.fit.fitting import Fit
from hoverpilot.plans.base import Simulator
from hoverpilot.reports import terminal

_SHOWN = ("hover_throttle", "aileron_trim", "roll_authority", "pitch_authority", "yaw_authority", "delay_s")


def of_exams(
    pilot: str, exam: Exam, simulator: Simulator, exams: dict[str, scores.Metrics], first_flight: Flight
) -> None:
    """Prints a column for each exam, and the errors of the first flight of `exam`."""
    metrics, flight = exams[exam.name], scores.as_shown(first_flight, exam)
    rows = [
        (label, *(scores.show(name, one[name]) for one in exams.values()))
        for name, label in scores.LABELS.items()
    ]
    if any("limit" in one for one in exams.values()):
        rungs = [scores.show("limit", one.get("limit")) for one in exams.values()]
        rows.insert(1, ("Limit on the ladder", *rungs))
    terminal.table(f"{pilot}: {metrics['episodes']} episodes an exam, {simulator.name}", ("", *exams), rows)
    for name, one in exams.items():
        sides = [side for side in ("left", "right") if f"roll_{side}_deg_s" in one]
        if rates := [f"{one[f'roll_{side}_deg_s']:.0f}°/s {side}" for side in sides]:
            print(f" In {name} it rolled at {' and '.join(rates)}.")
        if (lost_m := one.get("height_lost_median_m")) is not None:
            print(f" In {name} it lost a median of {lost_m:.1f} m of height.")
    if interrupted := metrics.get("interrupted_episodes"):
        print(f" Cut short by a pause, an outage or a reset, and flown again: {interrupted}")
    print(f" First {exam.name} flight, {flight.duration_s:.0f} s, ending in {flight.termination_reason}:")
    for name, errors in zip(("horizontal", "height"), np.abs(scores.errors(flight)), strict=True):
        top = max(float(errors.max()), 0.25)
        print(f" {name:<10} {terminal.sparkline(errors / top)}  0 to {top:.2f} m off")
    print()


def of_fit(fit: Fit, horizon_s: float, after: dict[str, float], before: dict[str, float]) -> None:
    """Prints the fitted aircraft, and its errors beside those of the unfitted twin."""
    if fit.on_ground_s >= 0.5:
        print(f"Left out {fit.on_ground_s:.0f} s on the ground.")
    values, doubts = plain(fit.aircraft.parameters), fit.aircraft.uncertainty
    terminal.table(
        f"The aircraft, from {fit.fitted_s:.0f} s of flight (a negative authority is a reversed control)",
        ("", "Value", "Uncertainty"),
        [(name, f"{values[name]:.3f}", f"{doubts[name]:.3f}") for name in _SHOWN],
    )
    terminal.table(
        f"Error {horizon_s:g} s ahead, on {fit.held_out_s:.0f} s held out",
        ("", "Fitted", "Unfitted"),
        [(name, f"{after[name]:.3f}", f"{before[name]:.3f}") for name in after],
    )

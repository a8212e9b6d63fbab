"""Marks flights against an exam."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hoverpilot.flight import Batch
from hoverpilot.flight.flight import Flight
from hoverpilot.flight.state import SPIN
from hoverpilot.study.exam.rules import Exam

Metrics = dict[str, float | None]
SCORECARD = "scorecard"
LABELS = {
    "success_rate": "Success rate",
    "survival_rate": "Survival rate",
    "position_rms_m": "Horizontal error, m",
    "altitude_rms_m": "Height error, m",
    "spin_rms_deg_s": "Spin, °/s",
    "settling_time_s": "Settling time, s",
    "stick_movement": "Stick movement, /s",
}


@dataclass(frozen=True)
class Score:
    survived: bool
    succeeded: bool
    position_rms_m: float
    altitude_rms_m: float
    spin_rms_deg_s: float
    settling_time_s: float
    stick_movement: float
    rolled: dict[str, float]  # the mean rate while a roll was asked for, each way


def errors(flight: Flight) -> tuple[Batch, Batch]:
    """Horizontal distance from the target and height above it, at each row."""
    targets = flight.targets
    horizontal = np.hypot(*(flight.states.position[:, :2] - targets[:, :2]).T)
    return horizontal, flight.states.altitude_m - targets[:, 2]


def spin_errors_deg_s(flight: Flight) -> Batch:
    return np.degrees(flight.states.rates[:, 0] - flight.motion[:, SPIN])


def _rms(values: Batch) -> float:
    return float(np.sqrt(np.mean(values**2)))


def score(flight: Flight, exam: Exam) -> Score:
    time_s = flight.elapsed_s
    horizontal, height = errors(flight)
    window = time_s > time_s[-1] - exam.window_s + 1e-9
    asked = flight.motion[:, SPIN]
    changed_s = np.maximum.accumulate(np.where(np.diff(asked, prepend=0) != 0, time_s, -np.inf))
    steady = window & (time_s - changed_s >= exam.spin_settle_s)
    position_m, altitude_m = _rms(horizontal[window]), _rms(height[window])
    spin_deg_s = _rms(spin_errors_deg_s(flight)[steady if steady.any() else window])
    survived = not flight.terminated
    within = (
        position_m <= exam.max_position_rms_m
        and altitude_m <= exam.max_altitude_rms_m
        and np.hypot(position_m, altitude_m) <= (exam.max_error_rms_m or np.inf)
        and spin_deg_s <= (exam.max_spin_rms_deg_s or np.inf)
    )
    rolled = {
        f"roll_{side}_deg_s": float(np.degrees(sign * flight.states.rates[rows, 0].mean()))
        for side, sign in (("left", -1), ("right", 1))
        if (rows := steady & (sign * asked > 0)).any()
    }
    away = np.flatnonzero((horizontal > exam.settled_position_m) | (np.abs(height) > exam.settled_altitude_m))
    entry = away[-1] + 1 if len(away) else 0
    settling_s = float(time_s[entry]) if survived and entry < len(flight) else exam.duration_s
    movement = np.abs(np.diff(flight.actions, axis=0)).mean(axis=1).sum() / max(flight.duration_s, 1e-9)
    return Score(
        survived,
        bool(survived and within),
        position_m,
        altitude_m,
        spin_deg_s,
        settling_s,
        float(movement),
        rolled,
    )


def summarise(flights: Iterable[Flight], exam: Exam) -> Metrics:
    """The exam's metrics: means over episodes, of which errors and stick movement cover survivors."""
    scores, endings = [], Counter[str | None]()
    for flight in flights:
        scores.append(score(flight, exam))
        endings[flight.termination_reason] += flight.terminated

    def over_survivors(name: str, average: object = np.mean) -> float | None:
        values = [getattr(one, name) for one in scores if one.survived]
        return float(average(values)) if values else None  # type: ignore[operator]

    return {
        "success_rate": float(np.mean([one.succeeded for one in scores])),
        "survival_rate": float(np.mean([one.survived for one in scores])),
        "position_rms_m": over_survivors("position_rms_m"),
        "position_rms_median_m": over_survivors("position_rms_m", np.median),
        "altitude_rms_m": over_survivors("altitude_rms_m"),
        "spin_rms_deg_s": over_survivors("spin_rms_deg_s"),
        "settling_time_s": float(np.mean([one.settling_time_s for one in scores])),
        "stick_movement": over_survivors("stick_movement"),
        **{
            key: float(np.mean([one.rolled[key] for one in scores if key in one.rolled]))
            for key in sorted({key for one in scores for key in one.rolled})
        },
        "episodes": len(scores),
        **{f"ended_{reason}": count for reason, count in sorted((+endings).items())},
    }


def mean_of(results: Sequence[Metrics], weights: Sequence[float] | None = None) -> Metrics:
    """Several exams as one. An error leaves out an exam that nobody survived."""
    merged: Metrics = {}
    for name in LABELS:
        values = np.ma.masked_invalid(np.array([one[name] for one in results], float))
        merged[name] = float(np.ma.average(values, weights=weights)) if values.count() else None
    counts = sorted({key for one in results for key in one if key == "episodes" or key.startswith("ended_")})
    return merged | {key: sum(one.get(key) or 0 for one in results) for key in counts}


def by_exam(metrics: Metrics) -> dict[str, Metrics]:
    """The `<exam>/<metric>` keys of a run's metrics."""
    exams: dict[str, Metrics] = {}
    for exam, _, name in (key.rpartition("/") for key in metrics if "/" in key):
        exams.setdefault(exam, {})[name] = metrics[f"{exam}/{name}"]
    return exams


def rank_key(metrics: Mapping[str, float | None]) -> tuple[float, float]:
    """Lower is better: success rate first, then horizontal error."""
    error = metrics["position_rms_m"]
    return -(metrics["success_rate"] or 0.0), np.inf if error is None else error


def cost(metrics: Mapping[str, float | None]) -> float:
    """One number, from 0 to 2, and lower is better. 0.25 m of error weighs as much as 5 points of success."""
    negative_success, error_m = rank_key(metrics)
    return 1 + negative_success + min(0.2 * error_m, 1.0)


def show(name: str, value: float | None) -> str:
    if value is None:
        return "-"
    return (
        f"{value:.0%}"
        if name.endswith("_rate")
        else f"{value:.1f}"
        if name.endswith("_s")
        else f"{value:.3f}"
    )

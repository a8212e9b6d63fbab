"""Scores flights against an exam."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hoverpilot.errors import ConfigError
from hoverpilot.exams.rules import Exam
from hoverpilot.flight import Batch
from hoverpilot.flight.flight import Flight
from hoverpilot.flight.state import SPIN
from hoverpilot.task import Step

Metrics = dict[str, float | None]
SCORECARD = "scorecard"
LABELS = {
    "score": "Score",
    "success_rate": "Success rate",
    "survival_rate": "Survival rate",
    "position_rms_m": "Horizontal error, m",
    "altitude_rms_m": "Height error, m",
    "spin_rms_deg_s": "Spin, °/s",
    "settling_time_s": "Settling time, s",
    "stick_movement": "Stick movement, /s",
}
ENDED, MISSED = "ended_", "missed_"  # these begin the keys that count failures
HEIGHT_LOST_M = 20.0  # losing this much height in a catch costs as much as an error at its limit


@dataclass(frozen=True)
class Score:
    """The result of one exam episode."""

    survived: bool
    failed_on: str | None  # why the episode ended early, or else the limit that it missed by the most
    score: float
    position_rms_m: float
    altitude_rms_m: float
    spin_rms_deg_s: float
    settling_time_s: float
    stick_movement: float
    extras: dict[str, float]  # the rate of a roll, the height that a catch lost, and what `at_most` limits
    start: dict[str, float]

    @property
    def succeeded(self) -> bool:
        return self.failed_on is None


def errors(flight: Flight) -> tuple[Batch, Batch]:
    """Horizontal distance from the target and height above it, at each row."""
    targets = flight.targets
    horizontal = np.hypot(*(flight.states.position[:, :2] - targets[:, :2]).T)
    return horizontal, flight.states.altitude_m - targets[:, 2]


def as_shown(flight: Flight, exam: Exam) -> Flight:
    """Returns the flight to plot. A catch's target follows the aircraft, so it is fixed at its start."""
    return replace(flight, commands=None) if exam.conditions.catch else flight


def spin_errors_deg_s(flight: Flight) -> Batch:
    return np.degrees(flight.states.rates[:, 0] - flight.motion[:, SPIN])


def _rms(values: Batch) -> float:
    return float(np.sqrt(np.mean(values**2)))


def points(passed: bool, share_flown: float, shares_of_limits: Iterable[float]) -> float:
    """Returns an episode's score: 50 for a pass, and up to 50 more for precision and time in the air."""
    return 50 * passed + 50 * share_flown / (1 + sum(shares_of_limits))


def score(flight: Flight, exam: Exam) -> Score:
    time_s, survived = flight.elapsed_s, not flight.terminated
    horizontal, height = errors(flight)
    window = time_s > time_s[-1] - exam.window_s + 1e-9
    asked = flight.motion[:, SPIN]
    changed_s = np.maximum.accumulate(np.where(np.diff(asked, prepend=0) != 0, time_s, -np.inf))
    steady = window & (time_s - changed_s >= exam.spin_settle_s)
    position_m, altitude_m = _rms(horizontal[window]), _rms(height[window])
    spin_deg_s = _rms(spin_errors_deg_s(flight)[steady if steady.any() else window])

    against_limits = {
        "position_rms_m": (position_m, exam.max_position_rms_m),
        "altitude_rms_m": (altitude_m, exam.max_altitude_rms_m),
        "error_rms_m": (float(np.hypot(position_m, altitude_m)), exam.max_error_rms_m),
        "spin_rms_deg_s": (spin_deg_s, exam.max_spin_rms_deg_s),
    }
    shares = {name: value / limit for name, (value, limit) in against_limits.items() if limit}
    steps = Step.replay(flight)[window] if exam.at_most else None
    means = {
        name: float(term.measure(steps, exam.boundary).mean()) for name, term in exam.limited.items() if steps
    }
    if not np.isfinite([*means.values()]).all():
        raise ConfigError(f"exam.at_most: a value is not finite, among {means}.")
    shares |= {name: max(mean, 0) / exam.at_most[name] for name, mean in means.items()}
    worst = max(shares, key=lambda name: shares[name])
    missed = worst if shares[worst] > 1 else None
    failed_on = missed if survived else flight.termination_reason
    share_flown = 1.0 if survived else min(flight.duration_s / exam.duration_s, 1.0)

    rolled = {
        f"roll_{side}_deg_s": float(np.degrees(sign * flight.states.rates[rows, 0].mean()))
        for side, sign in (("left", -1), ("right", 1))
        if (rows := steady & (sign * asked > 0)).any()
    }
    lost_m = float(flight.states.altitude_m[0] - flight.states.altitude_m.min())
    caught = {"height_lost_m": lost_m} if exam.conditions.catch else {}
    imprecision = [*shares.values(), *([lost_m / HEIGHT_LOST_M] if caught else [])]
    away = np.flatnonzero((horizontal > exam.settled_position_m) | (np.abs(height) > exam.settled_altitude_m))
    entry = away[-1] + 1 if len(away) else 0
    movement = np.abs(np.diff(flight.actions, axis=0)).mean(axis=1).sum() / max(flight.duration_s, 1e-9)
    first = flight.states[:1]
    return Score(
        survived=survived,
        failed_on=failed_on,
        score=points(failed_on is None, share_flown, imprecision),
        position_rms_m=position_m,
        altitude_rms_m=altitude_m,
        spin_rms_deg_s=spin_deg_s,
        settling_time_s=float(time_s[entry]) if survived and entry < len(flight) else exam.duration_s,
        stick_movement=float(movement),
        extras=rolled | caught | {f"mean_{name}": mean for name, mean in means.items()},
        start={
            "start_offset_m": float(horizontal[0]),
            "start_height_m": float(height[0]),
            "start_tilt_deg": float(np.degrees(first.tilt[0])),
            "start_speed_m_s": float(np.linalg.norm(first.velocity)),
            "start_spin_deg_s": float(np.degrees(first.rates[0, 0])),
        },
    )


def summarise(flights: Iterable[Flight], exam: Exam) -> Metrics:
    return metrics_of([score(flight, exam) for flight in flights], exam)


def metrics_of(scores: Sequence[Score], exam: Exam) -> Metrics:
    """Returns an exam's metrics over its episodes. Errors and stick movement count only the survivors."""
    survivors = [one for one in scores if one.survived]

    def mean(name: str, over: Sequence[Score]) -> float | None:
        return float(np.mean([getattr(one, name) for one in over])) if over else None

    success_rate = float(np.mean([one.succeeded for one in scores]))
    median_m = float(np.median([one.position_rms_m for one in survivors])) if survivors else None
    lost_m = [one.extras["height_lost_m"] for one in scores if "height_lost_m" in one.extras]
    failed = [one for one in scores if one.failed_on]
    failures = Counter(f"{MISSED if one.survived else ENDED}{one.failed_on}" for one in failed)
    return {
        "score": mean("score", scores),
        **({"limit": exam.ladder.limit(success_rate)} if exam.ladder else {}),
        "success_rate": success_rate,
        "survival_rate": mean("survived", scores),
        "position_rms_m": mean("position_rms_m", survivors),
        "position_rms_median_m": median_m,
        "altitude_rms_m": mean("altitude_rms_m", survivors),
        "spin_rms_deg_s": mean("spin_rms_deg_s", survivors),
        "settling_time_s": mean("settling_time_s", scores),
        "stick_movement": mean("stick_movement", survivors),
        **{
            key: float(np.mean([one.extras[key] for one in scores if key in one.extras]))
            for key in sorted({key for one in scores for key in one.extras})
        },
        **({"height_lost_median_m": float(np.median(lost_m))} if lost_m else {}),
        "episodes": len(scores),
        **dict(sorted(failures.items())),
    }


def mean_of(results: Sequence[Metrics], weights: Sequence[float] | None = None) -> Metrics:
    """Averages several results and sums their episode counts. A value of None is left out of its mean."""
    merged: Metrics = {}
    for name in [name for name in (*LABELS, "limit") if all(name in one for one in results)]:
        values = np.ma.masked_invalid(np.array([one[name] for one in results], float))
        merged[name] = float(np.ma.average(values, weights=weights)) if values.count() else None
    counts = sorted({key for one in results for key in one if key.startswith(("episodes", ENDED, MISSED))})
    return merged | {key: sum(one.get(key) or 0 for one in results) for key in counts}


def scorecard_of(exams: Sequence[Metrics]) -> Metrics:
    """Merges the exams' metrics into the scorecard's.

    The score covers every exam. The other metrics leave out ladders, whose episodes are often meant to fail.
    """
    level = [metrics for metrics in exams if "limit" not in metrics] or exams
    merged = mean_of(level) | {"score": mean_of(exams)["score"]}
    merged.pop("limit", None)
    return merged


def with_exam_names(exams: Mapping[str, Metrics]) -> Metrics:
    return {f"{exam}/{name}": value for exam, metrics in exams.items() for name, value in metrics.items()}


def by_exam(metrics: Metrics) -> dict[str, Metrics]:
    """Groups a run's `<exam>/<metric>` values by exam."""
    exams: dict[str, Metrics] = {}
    for exam, _, name in (key.rpartition("/") for key in metrics if "/" in key):
        exams.setdefault(exam, {})[name] = metrics[f"{exam}/{name}"]
    return exams


def cost(exams: Mapping[str, Metrics]) -> float:
    """Returns the value for a sweeper to minimise: 100 minus the scorecard's score, or the first exam's."""
    return 100 - (exams.get(SCORECARD, next(iter(exams.values())))["score"] or 0)


def show(name: str, value: float | None) -> str:
    if value is None:
        return "-"
    if name.endswith("_rate"):
        return f"{value:.0%}"
    if name == "limit":
        return f"{value:.3g}"
    return f"{value:.1f}" if name == "score" or name.endswith("_s") else f"{value:.3f}"

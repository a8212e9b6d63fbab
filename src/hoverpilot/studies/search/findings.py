"""What a search found: its winner on fresh seeds, and its part of the report."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from hoverpilot.exams.scores import Metrics
from hoverpilot.reports import phrases
from hoverpilot.reports.charts import log_scale
from hoverpilot.reports.comparison import Comparison
from hoverpilot.reports.design import Design
from hoverpilot.reports.drawing import colour, panel
from hoverpilot.studies.search.goal import Goal
from hoverpilot.studies.search.journal import Trial
from hoverpilot.studies.search.space import Range, value_of
from hoverpilot.task import RewardConfig

_INKS = {"finished": colour(0), "pruned": "#8a95a3", "rejected": colour(1)}


def weights_table(
    dimensions: dict[str, Range],
    start: RewardConfig,
    found: RewardConfig,
    best: Sequence[Trial],
    shares: dict[str, float],
) -> list[dict[str, Any]]:
    """Returns the report's row for each dimension of the search, the most important first."""
    good = best[: max(3, len(best) // 4)]
    return [
        {
            "key": key,
            "share": shares.get(key),
            "start": value_of(start, key),
            "found": value_of(found, key),
            "good": sorted({trial.values[key] for trial in good}, key=lambda value: abs(value or 0)),
        }
        for key in sorted(dimensions, key=lambda key: -shares.get(key, 0))
    ]


def scatter(
    dimensions: dict[str, Range], start: RewardConfig, trials: Sequence[Trial], keys: Sequence[str]
) -> Iterator[Figure]:
    """Plots each finished trial's score against each dimension, and against the trial's number."""
    for key in [*keys, None]:
        figure, axes = panel("", key or "trial number", "score")
        for outcome, ink in _INKS.items():
            those = [trial for trial in trials if trial.outcome == outcome]
            across = [(trial.values[key] or 0) if key else trial.number for trial in those]
            if outcome == "finished":
                axes.plot(across, np.array([one.score for one in those], float), "o", color=ink, markersize=4)
            else:
                axes.plot(across, [0.03] * len(those), "|", color=ink, transform=axes.get_xaxis_transform())
        if key and (was := value_of(start, key)):
            axes.axvline(was, color="black", linewidth=0.8, linestyle="--")
        if key and 0 < 8 * dimensions[key].sizes[0] < dimensions[key].sizes[1]:
            axes.set_xscale("symlog", linthresh=dimensions[key].sizes[0] / 2)  # a weight may be negative
            axes.set_xlim(*sorted(dimensions[key].sign * np.array(dimensions[key].sizes) * (0.8, 1.25)))
            least, most = dimensions[key].sizes
            ticks = dimensions[key].sign * np.geomspace(least, most, 3)
            axes.set_xticks(ticks, [f"{float(f'{one:.2g}'):g}" for one in ticks])
        yield figure


def conclusion(compared: Comparison) -> str:
    best, start, where = compared.designs[0], compared.reference, phrases.title(compared.ranked_by)
    if best is start:
        return (
            f"No design that it tried is better than {start.name} on {where}, so the weights are unchanged."
        )
    reading = compared.effects[best].reading
    if reading == "better":
        return f"{best.name} is better than {start.name} on {where}, on fresh seeds."
    if reading == "same":
        return f"{best.name} is the same as {start.name} on {where}, within {compared.margin:g} points."
    return f"None is shown to be better than {start.name} on {where}, so {best.name} may lead by chance."


def best_for(goal: Goal, compared: Comparison, finished: Sequence[Trial]) -> tuple[Design, str]:
    best = min(compared.designs, key=lambda design: goal.rank_key(_means(goal, design)))
    means = _means(goal, best)
    shown = {key: "none" if value is None else f"{value:.3g}" for key, value in means.items()}
    figures = ", ".join(f"{key} {value}" for key, value in shown.items())
    if goal.is_met_by(means):
        return best, f"{best.name} meets the goal best on fresh seeds, with a mean {figures}."
    missed = "No trial met the limits"
    if any(goal.is_met_by(trial.metrics or {}) for trial in finished):
        missed = "Some trials met the limits, but no finalist kept them on fresh seeds"
    return best, f"{missed}; {best.name} comes nearest, with a mean {figures}."


def fronts(goal: Goal, compared: Comparison, finished: Sequence[Trial]) -> Iterator[Figure]:
    """Plots the objective against each limit, with a line through the trials that none beats on both."""
    trials = [trial.metrics or {} for trial in finished]
    for key, sign, limit in goal.limits:
        figure, axes = panel("", key, goal.objective)
        measured = [one for one in trials if one.get(key) is not None and one.get(goal.objective) is not None]
        front: list[Metrics] = []
        for one in sorted(measured, key=lambda one: (sign * (one[key] or 0), goal.cost(one))):
            if not front or goal.cost(one) < goal.cost(front[-1]):
                front.append(one)
        for chosen, style, ink in (
            (front, "-", "black"),
            ([one for one in measured if not goal.is_met_by(one)], ".", "#8a95a3"),
            ([one for one in measured if goal.is_met_by(one)], "o", colour(0)),
            ([_means(goal, design) for design in compared.designs], "D", colour(1)),
        ):
            across, up = (np.array([one[name] for one in chosen], float) for name in (key, goal.objective))
            axes.plot(across, up, style, color=ink, markersize=4, linewidth=0.8)
        axes.axvline(limit, color="black", linewidth=0.8, linestyle="--")
        log_scale(axes)
        yield figure


def _means(goal: Goal, design: Design) -> Metrics:
    places = {key: key.partition("/") for key in goal.keys}
    return {key: design.means(f"twin/{exam}").get(metric) for key, (exam, _, metric) in places.items()}

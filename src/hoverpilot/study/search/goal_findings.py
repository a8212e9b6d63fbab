"""What a search with a goal found: its winner on fresh seeds, and the fronts of its trials."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.figure import Figure

from hoverpilot.study.exam.scores import Metrics
from hoverpilot.study.report.charts import log_scale
from hoverpilot.study.report.comparison import Comparison, Design
from hoverpilot.study.report.drawing import colour, panel
from hoverpilot.study.search.goal import Goal
from hoverpilot.study.search.journal import Trial


def conclude(goal: Goal, compared: Comparison, finished: Sequence[Trial]) -> tuple[Design, str]:
    best = min(compared.designs, key=lambda design: goal.rank_key(_means(goal, design)))
    means = _means(goal, best)
    figures = ", ".join(
        f"{key} {'none' if value is None else f'{value:.3g}'}" for key, value in means.items()
    )
    if goal.is_met_by(means):
        return best, f"{best.name} meets the goal best on fresh seeds, with a mean {figures}."
    missed = "No trial met the limits."
    if any(goal.is_met_by(trial.metrics or {}) for trial in finished):
        missed = "Some trials met the limits, but no finalist kept them on fresh seeds."
    return best, f"{missed} {best.name} comes nearest, with a mean {figures}."


def fronts(goal: Goal, compared: Comparison, finished: Sequence[Trial]) -> Iterator[Figure]:
    """The objective against each limit. The line joins the trials that no other beats on both."""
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

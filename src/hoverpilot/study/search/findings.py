"""What a search leaves for its user: a design file, and its part of the report."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from hoverpilot.study.report import comparison, verdict
from hoverpilot.study.report.drawing import colour, panel
from hoverpilot.study.search.journal import Trial
from hoverpilot.study.search.space import Range, value_of
from hoverpilot.task import RewardConfig

_INKS = {"finished": colour(0), "pruned": "#8a95a3", "rejected": colour(1)}


def weights_table(
    dimensions: dict[str, Range],
    start: RewardConfig,
    found: RewardConfig,
    best: Sequence[Trial],
    shares: dict[str, float],
) -> list[dict[str, Any]]:
    """The dimensions that mattered most come first."""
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
    """Each finished trial's score against each dimension, and against its number."""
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
            axes.xaxis.set_major_formatter("{x:g}")
        yield figure


def conclusion(compared: comparison.Comparison) -> str:
    best, start, where = compared.designs[0], compared.reference, verdict.title(compared.ranked_by)
    if best is start:
        return (
            f"No design that it tried is better than {start.name} on {where}, so the weights are unchanged."
        )
    reading = compared.effects[best].reading
    if reading == "better":
        return f"{best.name} is better than {start.name} on {where}, on fresh seeds."
    if reading == "same":
        return f"{best.name} is the same as {start.name} on {where}, within {compared.margin:g} points."
    return f"None is shown to be better than {start.name} on {where}. {best.name} may lead by chance."

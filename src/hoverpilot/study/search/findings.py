"""What a search leaves for its user: a design file, and its part of the report."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import yaml
from matplotlib.ticker import PercentFormatter

from hoverpilot.common.validation import plain
from hoverpilot.study.report import comparison, verdict
from hoverpilot.study.report.drawing import COLUMNS, colour, grid, svg, tidy
from hoverpilot.study.search.journal import Trial
from hoverpilot.study.search.space import Range, value_of
from hoverpilot.task import RewardConfig

_USUAL: dict[str, Any] = {"kind": "penalty", "function": None, "params": {}}
_ONE_LINE: dict[str, Any] = {
    "default_flow_style": True,
    "sort_keys": False,
    "width": 10_000,
    "allow_unicode": True,
}
_MARKS = {"finished": ("o", colour(0)), "pruned": ("o", "#b9c2cc"), "rejected": ("x", colour(1))}


def design_file(design: RewardConfig, comments: Sequence[str]) -> str:
    """One line a term. It inherits nothing, so it works wherever it is copied."""
    lines = [f"# {' '.join(comment.split())}" for comment in comments] + ["terms:"]
    for name, term in design.terms.items():
        whole = plain(term)
        keys = (
            ("kind", "weight")
            if term.kind == "terminal"
            else ("function", "kind", "weight", "power", "cap", "params")
        )
        parts = {
            key: _whole_if_it_is(whole[key]) for key in keys if key not in _USUAL or whole[key] != _USUAL[key]
        }
        lines.append("  " + yaml.safe_dump({name: parts}, **_ONE_LINE).strip()[1:-1])
    return "\n".join(lines) + "\n"


def _whole_if_it_is(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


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
) -> str:
    """Each trial's success rate against each dimension, and against its number."""
    figure, panels = grid(len(keys) + 1, 2.1)
    for index, (axes, key) in enumerate(zip(panels, [*keys, None], strict=True)):
        tidy(axes, y="success rate" * (index % COLUMNS == 0), title=key or "Trial number")
        for outcome, (marker, ink) in _MARKS.items():
            own = [trial for trial in trials if trial.outcome == outcome]
            across = [dimensions[key].sign * (one.values[key] or 0) if key else one.number for one in own]
            rates = np.array([one.metrics["success_rate"] if one.metrics else -0.06 for one in own], float)
            axes.plot(across, rates, marker, color=ink, markersize=3.5, alpha=0.8)
        axes.set_ylim(-0.12, 1.05)
        axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
        if key and (was := value_of(start, key)):
            axes.axvline(dimensions[key].sign * was, color="black", linewidth=0.8, linestyle="--")
        if key and dimensions[key].sizes[0] > 0:
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter("−" * (dimensions[key].sign < 0) + "{x:g}")
            axes.xaxis.set_minor_formatter(
                "" if dimensions[key].sizes[1] > 8 * dimensions[key].sizes[0] else "{x:g}"
            )
    return svg(figure)


def conclusion(compared: comparison.Comparison) -> str:
    best, start, where = compared.designs[0], compared.baseline, verdict.title(compared.ranked_by)
    assert start is not None
    if best is start:
        return (
            f"No design that it tried is better than {start.name} on {where}, so the weights are unchanged."
        )
    if (duel := compared.duels[best, start]).decided and duel.probability > 0.5:
        return f"{best.name} is better than {start.name} on {where}, on fresh seeds."
    return (
        f"None is shown to be better than {start.name} on {where}. {best.name} leads, but perhaps by chance."
    )

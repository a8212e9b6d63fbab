"""The report's figures of scores and curves. Each is one panel, so that a narrow page can stack them."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, LogLocator

from hoverpilot.exams.scores import LABELS
from hoverpilot.reports import phrases
from hoverpilot.reports.comparison import Comparison
from hoverpilot.reports.design import Design
from hoverpilot.reports.drawing import FONT_PT, PANEL_IN, colour, panel, tidy

ROW_IN, LABEL_CHARACTERS, MOST_NUMBERED = 0.36, 46, 12


def seeds(compared: Comparison) -> Figure:
    """Plots each design's score for every seed, and their mean."""
    figure, axes = _rows([design.label for design in compared.scored], LABELS[compared.metric].lower())
    for row, design in enumerate(compared.scored):
        ink = colour(compared.designs.index(design))
        values = design.seeds(compared.ranked_by, compared.metric)
        axes.plot(values, [row] * len(values), "o", color=ink, markersize=4.5, alpha=0.75)
        axes.plot(np.mean(values), row, "|", color="black", markersize=10)
    dot, bar = (Line2D([], [], linestyle="", marker=marker, color="black") for marker in ".|")
    _add_key(figure, {"a run": dot, "their mean": bar})
    return figure


def forest(compared: Comparison) -> Figure:
    """Plots each design's effect and its interval, over the band of differences too small to matter."""
    figure, axes = _rows([design.label for design in compared.designs], "points against the reference")
    band = axes.axvspan(-compared.margin, compared.margin, color="#e9edf2", zorder=0)
    axes.axvline(0, color="#8a95a3", linewidth=0.8)
    for row, design in enumerate(compared.designs):
        ink, effect = colour(row), compared.effects.get(design)
        if effect is None:
            axes.plot(0, row, "D", color=ink, markersize=4.5, markerfacecolor="white")
            continue
        if effect.low is not None and effect.high is not None:
            ends = [phrases.points(compared, end) for end in (effect.low, effect.high)]
            axes.plot(ends, [row, row], color=ink, linewidth=2, solid_capstyle="butt")
        axes.plot(phrases.points(compared, effect.effect), row, "o", color=ink, markersize=5)
    diamond = Line2D([], [], linestyle="", marker="D", markersize=4.5, color="black", mfc="white")
    bar = Line2D([], [], marker="o", markersize=5, color="black", linewidth=2)
    _add_key(figure, {"reference": diamond, "95% interval": bar, f"within {compared.margin:g}": band})
    return figure


def _add_key(figure: Figure, parts: Mapping[str, Artist]) -> None:
    style: dict[str, Any] = {
        "fontsize": FONT_PT,
        "frameon": False,
        "columnspacing": 0.9,
        "handletextpad": 0.4,
    }
    figure.legend(parts.values(), parts, loc="lower center", ncols=3, borderpad=0, handlelength=1.4, **style)


def _rows(labels: Sequence[str], x: str) -> tuple[Figure, Axes]:
    """Returns a figure and axes with one row for each label. Labels stand above their rows, to save width."""
    wrapped = [textwrap.fill(label, LABEL_CHARACTERS) for label in labels]
    lines = max((label.count("\n") + 1 for label in wrapped), default=1)
    height_in = 0.85 + (ROW_IN + 0.15 * (lines - 1)) * max(len(labels), 1)
    figure = Figure(figsize=(PANEL_IN[0], height_in))
    axes = tidy(figure.add_axes((0.04, 0.73 / height_in, 0.92, 1 - 0.77 / height_in)), x)
    axes.set(ylim=(len(labels) - 0.7, -0.85), yticks=[])
    axes.spines["left"].set_visible(False)
    axes.locator_params("x", nbins=5)
    for row, label in enumerate(wrapped):
        at = axes.get_yaxis_transform()
        text = axes.annotate(label, (0, row), (0, 5), at, "offset points", fontsize=FONT_PT, va="bottom")
        text.set(parse_math=False, bbox={"facecolor": "white", "linewidth": 0, "pad": 0.5})
    return figure, axes


def trade_off(compared: Comparison, metric: str) -> Figure:
    """Plots a metric against stick movement, for each design's seeds and their mean."""
    figure, axes = panel("", "stick movement, /s", LABELS[metric].lower())
    axes.set_position((0.2, 0.2, 0.68, 0.75))
    points = {}
    for index, design in enumerate(compared.designs):
        means = design.means(compared.ranked_by)
        if design.stays_up and (movement := means["stick_movement"]) is not None:
            each = [(one["stick_movement"], one[metric]) for one in design.metrics(compared.ranked_by)]
            axes.plot(*np.array(each, float).T, "o", color=colour(index), markersize=2.5, alpha=0.35)
            points[index] = movement, means[metric] or 0
            axes.plot(*points[index], "o", color=colour(index), markersize=6, mec="white", zorder=3)
    numbered = sorted([*points][:MOST_NUMBERED], key=lambda index: points[index][1])
    for place, index in enumerate(numbered):
        line = {"arrowstyle": "-", "color": "#8a95a3", "linestyle": ":", "linewidth": 0.7, "relpos": (0, 0.5)}
        beside = 1.06, (place + 0.5) / len(numbered)
        style: dict[str, Any] = {
            "fontsize": FONT_PT,
            "color": colour(index),
            "va": "center",
            "weight": "bold",
        }
        axes.annotate(str(index + 1), points[index], beside, "data", "axes fraction", line, **style)
    axes.margins(0.1)
    return figure


def curve(
    designs: Sequence[Design], key: str, title: str, *, log: bool = False, leave_out: Sequence[Design] = ()
) -> Figure:
    figure, axes = panel(title, "steps")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    for index, design in enumerate(designs):
        steps, values = design.curve(key)
        if design in leave_out or not len(steps) or (log and not np.nansum(values)):
            continue
        if len(designs) <= 6:
            band = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
            axes.fill_between(steps, *band, color=colour(index), alpha=0.15, linewidth=0)
        marker = "." if len(steps) < 3 else ""
        axes.plot(steps, np.nanmean(values, axis=0), color=colour(index), linewidth=1.3, marker=marker)
    if log:
        log_scale(axes)
    return figure


def log_scale(axes: Axes) -> None:
    """Makes the y axis logarithmic if the values are positive and span more than a factor of five."""
    low, high = axes.dataLim.intervaly
    if 0 < 5 * low < high:
        axes.set_yscale("log")
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 100 * low else (1,)))
        axes.yaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()

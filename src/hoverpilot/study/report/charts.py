"""The report's figures of scores and curves."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, PercentFormatter

from hoverpilot.study.report.comparison import Design
from hoverpilot.study.report.drawing import WIDTH_IN, colour, grid, svg, tidy


def successes(designs: Sequence[Design], titles: dict[str | None, str]) -> str:
    """Each seed's success rate in each exam."""
    figure = Figure(figsize=(WIDTH_IN, 0.8 + 0.28 * len(designs)), layout="constrained")
    panels = figure.subplots(1, len(titles), sharey=True, squeeze=False)[0]
    for axes, (where, title) in zip(panels, titles.items(), strict=True):
        tidy(axes, title=title).xaxis.set_major_formatter(PercentFormatter(1, 0))
        for row, design in enumerate(designs):
            estimate = design.estimates[where]["success_rate"]
            if estimate.interval:
                axes.barh(
                    row, np.ptp(estimate.interval), 0.55, estimate.interval[0], color=colour(row), alpha=0.25
                )
            axes.plot(
                estimate.seeds, [row] * len(estimate.seeds), "o", color=colour(row), markersize=4, alpha=0.8
            )
            axes.plot([estimate.median] * 2, [row - 0.33, row + 0.33], color="black", linewidth=1.2)
        # One design that never flies would squeeze the others into a corner.
        seeds = [seed for one in designs for seed in one.estimates[where]["success_rate"].seeds if seed] or [
            0.0
        ]
        low = min(min(seeds), 0.9) if min(seeds) > 0.3 else 0
        axes.set_xlim(low - 0.08 * (1 - low), 1 + 0.05 * (1 - low))
        for row, design in enumerate(designs):
            if low and (lost := design.estimates[where]["success_rate"].seeds.count(0)):
                axes.text(low, row, f"← {lost} at 0%", fontsize=8, va="center", color=colour(row))
    panels[0].set_yticks(range(len(designs)), [design.name for design in designs], parse_math=False)
    panels[0].set_ylim(len(designs) - 0.5, -0.5)
    return svg(figure)


def trade_off(designs: Sequence[Design], where: str | None) -> str:
    figure = Figure(figsize=(WIDTH_IN, 3.6), layout="constrained")
    error, success = figure.subplots(1, 2, sharex=True)
    tidy(error, "stick movement, /s", "horizontal error, m", "Lower left is better")
    tidy(success, "stick movement, /s", "success rate", "Upper left is better")
    success.yaxis.set_major_formatter(PercentFormatter(1, 0))
    for axes, name in ((error, "position_rms_m"), (success, "success_rate")):
        for index, design in enumerate(designs):
            if seeds := [
                (one["stick_movement"], one[name]) for one in design.metrics(where) if one["position_rms_m"]
            ]:
                middle = np.median(np.array(seeds, float), axis=0)
                for seed in seeds:
                    axes.plot(
                        *np.transpose([middle, seed]),
                        "-o",
                        color=colour(index),
                        markersize=3,
                        linewidth=0.5,
                        alpha=0.5,
                    )
                axes.plot(*middle, "o", color=colour(index), markersize=13, zorder=3)
                axes.text(
                    *middle,
                    str(index + 1),
                    color="white",
                    fontsize=8,
                    ha="center",
                    va="center_baseline",
                    zorder=4,
                )
    log_scale(error)
    return svg(figure)


def curves(designs: Sequence[Design], titles: dict[str, str], *, log: bool = False) -> str:
    if not titles:
        return ""
    figure, panels = grid(len(titles), 2.1)
    for axes, (key, title) in zip(panels, titles.items(), strict=True):
        tidy(axes, "steps", title=title).xaxis.set_major_formatter(EngFormatter(sep=""))
        for index, design in enumerate(designs):
            steps, values = design.curve(key)
            if len(steps) and not (log and not np.nansum(values)):
                if len(designs) <= 6:
                    band = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
                    axes.fill_between(steps, *band, color=colour(index), alpha=0.15, linewidth=0)
                axes.plot(
                    steps,
                    np.nanmean(values, axis=0),
                    color=colour(index),
                    linewidth=1.3,
                    marker="." * (len(steps) < 3),
                )
        if log or key.endswith("_m"):
            log_scale(axes)
    return svg(figure)


def log_scale(axes: Axes) -> None:
    """Where the values span enough to need it, so that small differences show beside large ones."""
    low, high = axes.dataLim.intervaly
    if 0 < 5 * low < high:
        axes.set_yscale("log")
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 100 * low else (1,)))
        axes.yaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()


def shares(designs: Sequence[Design], parts: Sequence[dict[str, float]]) -> str:
    """One bar a design, divided among its parts."""
    names = list(dict.fromkeys(name for own in parts for name, value in own.items() if value > 0))
    figure = Figure(figsize=(WIDTH_IN, 1.0 + 0.3 * len(designs)), layout="constrained")
    axes = tidy(figure.subplots())
    left, bars = np.zeros(len(designs)), []
    for index, name in enumerate(names):
        widths = np.array([own.get(name, 0.0) / (sum(own.values()) or 1.0) for own in parts]) * 100
        bars.append(
            axes.barh(
                range(len(designs)),
                widths,
                0.7,
                left,
                color=colour(index, pale=True),
                edgecolor="white",
            )
        )
        axes.bar_label(
            bars[-1],
            [f"{width:.0f}%" if width >= 5 else "" for width in widths],
            label_type="center",
            fontsize=8,
        )
        left += widths
    axes.set_yticks(range(len(designs)), [design.name for design in designs], parse_math=False)
    axes.set(xlim=(0, 100), ylim=(len(designs) - 0.5, -0.5), xticks=[])
    figure.legend(
        [bar[0] for bar in bars], names, loc="outside lower center", ncols=4, frameon=False, fontsize=8
    )
    return svg(figure)


def endings(design: Design, where: str | None) -> dict[str, float]:
    counts: Counter[str] = Counter()
    for metrics in design.metrics(where):
        episodes, success, survival = (
            metrics[name] or 0 for name in ("episodes", "success_rate", "survival_rate")
        )
        counts.update(
            {
                "succeeded": round(episodes * success),
                "stayed up, but missed": round(episodes * (survival - success)),
            }
        )
        counts.update(
            {
                key.removeprefix("ended_"): int(count or 0)
                for key, count in metrics.items()
                if key.startswith("ended_")
            }
        )
    return dict(counts)

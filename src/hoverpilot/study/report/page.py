"""A comparison as one self-contained page, and as files for DVC."""

import csv
import io
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from hoverpilot.common.files import write_atomic
from hoverpilot.flight.flight import Flight
from hoverpilot.flight.logs import load_flights
from hoverpilot.study.exam.scores import LABELS, show
from hoverpilot.study.report import charts, statistics
from hoverpilot.study.report.comparison import Comparison, Design, spread

FLIGHTS_PER_DESIGN = 15
_FORMULA = ("=", "+", "-", "@", "\t", "\r")  # a spreadsheet runs a cell that begins so, unless ' comes first
_LEARNING = ("success_rate", "survival_rate", "position_rms_m", "stick_movement")


def write_page(path: Path, comparison: Comparison) -> None:
    designs = comparison.designs
    flights = [_flights(design) for design in designs]
    terms = dict.fromkeys(name for design in designs for name in design.runs[0].config["reward"]["terms"])
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    page = templates.get_template("report.html.j2").render(
        comparison=comparison,
        designs=designs,
        labels=LABELS,
        show=show,
        spread=spread,
        colour=charts.colour,
        min_seeds=statistics.MIN_SEEDS_FOR_INTERVAL,
        scores={where: charts.scores(comparison, where) for where in comparison.exams},
        learning=charts.curves(designs, {f"exam/{name}": LABELS[name] for name in _LEARNING}),
        term_curves=charts.curves(designs, {f"reward/{name}": name for name in terms}),
        term_shares=charts.shares(designs, [_penalties(design) for design in designs]),
        endings=charts.shares(designs, [charts.endings(design, comparison.exams[0]) for design in designs]),
        trajectories=charts.trajectories(designs, flights),
        homing=charts.homing(designs, flights),
        sticks=charts.sticks(flights),
    )
    write_atomic(path, page)


def as_metrics(comparison: Comparison) -> dict[str, Any]:
    """Each design's interquartile means, by simulator and exam."""
    return {
        design.name: {
            "rank": row + 1,
            **{
                where or "own": {
                    name: None if value.iqm is None else round(value.iqm, 4)
                    for name, value in rows[row].items()
                }
                for where, rows in comparison.estimates.items()
            },
        }
        for row, design in enumerate(comparison.designs)
    }


def write_plots(folder: Path, comparison: Comparison) -> None:
    learning, ranking = [("design", "step", "success_rate")], [("design", "success_rate")]
    for design, estimates in zip(comparison.designs, comparison.estimates[comparison.exams[0]], strict=True):
        label = "'" * design.name.lstrip(" ").startswith(_FORMULA) + design.name
        steps, values = charts.curve(design, "exam/success_rate")
        for step, seeds in zip(steps, values.T, strict=False):
            learning.append(
                (label, f"{step:.0f}", f"{statistics.interquartile_mean(seeds[~np.isnan(seeds)]):.4f}")
            )
        ranking.append((label, f"{estimates['success_rate'].iqm:.4f}"))
    for name, rows in (("learning.csv", learning), ("ranking.csv", ranking)):
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(rows)
        write_atomic(folder / name, text.getvalue())


def _flights(design: Design) -> list[Flight]:
    """From the exam that followed training, where the starts are the same for every design."""
    each = max(1, FLIGHTS_PER_DESIGN // len(design.runs))
    folders = [next(iter(run.flights.values())) for run in design.runs]
    return [
        flight
        for folder in folders
        if folder.is_dir()
        for flight in load_flights(folder, each)
        if len(flight) > 1
    ]


def _penalties(design: Design) -> dict[str, float]:
    """The size of each penalty over the last quarter of training."""
    sizes = {}
    for name, term in design.runs[0].config["reward"]["terms"].items():
        steps, values = charts.curve(design, f"reward/{name}")
        if term["kind"] != "bonus" and len(steps):
            sizes[name] = abs(float(np.nanmean(values[:, steps >= 0.75 * steps[-1]])))
    return sizes

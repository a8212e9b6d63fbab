"""A comparison as one self-contained page."""

from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from hoverpilot.common import run_folder
from hoverpilot.common.files import write_atomic
from hoverpilot.flight.flight import Flight
from hoverpilot.flight.logs import load_flights
from hoverpilot.study.exam.scores import LABELS, show
from hoverpilot.study.report import charts, drawing, flight_charts, statistics, verdict
from hoverpilot.study.report.comparison import Comparison, Design, differences, spread

FLIGHTS_PER_DESIGN = 15
_LEARNING = ("success_rate", "survival_rate", "position_rms_m", "stick_movement")


def write_page(
    path: Path, compared: Comparison, template: str = "report/report.html.j2", **more: Any
) -> None:
    designs, where = compared.designs, compared.ranked_by
    flights = [_flights(design) for design in designs]
    beside = compared.scorecard_exams if compared.on_scorecard else []
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parents[1]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    page = templates.get_template(template).render(
        compared=compared,
        designs=designs,
        labels=LABELS,
        show=show,
        spread=spread,
        verdict=verdict,
        colour=drawing.colour,
        min_seeds=statistics.MIN_SEEDS_FOR_INTERVAL,
        differences=differences(designs),
        measures={
            key: [_late_mean(one, f"measure/{key}") for one in designs]
            for key in _keys(compared, "measure/").values()
        },
        successes=charts.successes(
            designs, {one: (one or "own exam").rpartition("/")[2] for one in (where, *beside)}
        ),
        trade_off=charts.trade_off(designs, where),
        learning=charts.curves(
            designs,
            {
                f"exam/{name}": LABELS[name]
                for name in _LEARNING
                if f"exam/{name}" in _keys(compared, "exam/")
            },
        ),
        measure_curves=charts.curves(designs, _keys(compared, "measure/"), log=True),
        term_curves=charts.curves(designs, _keys(compared, "reward/")),
        term_shares=charts.shares(designs, [_penalties(design) for design in designs]),
        endings=charts.shares(designs, [charts.endings(design, where) for design in designs]),
        settling=flight_charts.settling(flights),
        from_above=flight_charts.from_above(designs, flights),
        sticks=flight_charts.sticks(flights),
        **more,
    )
    write_atomic(path, page)


def _keys(compared: Comparison, prefix: str) -> dict[str, str]:
    keys = [key for design in compared.designs for key in design.curve_keys(prefix)]
    return {key: key.removeprefix(prefix) for key in keys if key not in ("measure/alive", "reward/total")}


def _flights(design: Design) -> list[Flight]:
    """From the exam that followed training, where the starts are the same for every design."""
    each = max(1, FLIGHTS_PER_DESIGN // len(design.runs))
    folders = [run.folder / run_folder.FLIGHTS for run in design.runs[:FLIGHTS_PER_DESIGN]]
    return [
        one for folder in folders if folder.is_dir() for one in load_flights(folder, each) if len(one) > 1
    ]


def _late_mean(design: Design, key: str) -> float | None:
    """Over the last quarter of training."""
    steps, values = design.curve(key)
    return float(np.nanmean(values[:, steps >= 0.75 * steps[-1]])) if len(steps) else None


def _penalties(design: Design) -> dict[str, float]:
    terms = design.runs[0].config["reward"]["terms"]
    return {
        name: abs(_late_mean(design, f"reward/{name}") or 0)
        for name in terms
        if terms[name]["kind"] != "bonus"
    }

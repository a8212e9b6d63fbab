"""Writes a comparison as one self-contained HTML page."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from hoverpilot.common import run_folder
from hoverpilot.common.files import write_atomic
from hoverpilot.exams.scores import LABELS, show
from hoverpilot.flight.flight import Flight
from hoverpilot.flight.logs import load_flights
from hoverpilot.reports import charts, drawing, flight_charts, losses, names, phrases
from hoverpilot.reports.comparison import Comparison
from hoverpilot.reports.design import Design
from hoverpilot.reports.reasons import Reason
from hoverpilot.reports.verdict import Verdict

FLIGHTS_PER_DESIGN, DESIGNS_DRAWN = 15, 12
Outcomes = list[tuple[Design, dict[str, int]]]
_LEARNING = ("score", "success_rate", "position_rms_m")


def write_page(
    path: Path,
    compared: Comparison,
    verdict: Verdict,
    reasons: Iterable[Reason],
    template: str = "report.html.j2",
    **more: Any,
) -> None:
    designs = compared.designs
    drawn = designs[:DESIGNS_DRAWN]  # more lines than that cannot be told apart
    flights = [_flights(design) if design.stays_up else [] for design in drawn]
    crashing = [design for design in designs if not design.stays_up]
    measures, terms, learnt = (_keys(compared, prefix) for prefix in ("measure/", "reward/", "exam/"))
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    templates = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    page = templates.get_template(template).render(
        compared=compared,
        designs=designs,
        drawn=drawn,
        labels=LABELS,
        show=show,
        setting=names.setting,
        word=names.word,
        verdict=verdict,
        phrases=phrases,
        losses=losses,
        crashing=crashing,
        failures=_failures(compared),
        drawing=drawing,
        measures={
            name: [None if design in crashing else _late_mean(design, key) for design in designs]
            for key, name in measures.items()
        },
        penalties={design: _penalties(design) for design in designs},
        score_figures=[charts.seeds(compared), *([charts.forest(compared)] if compared.effects else [])],
        trade_offs=[charts.trade_off(compared, metric) for metric in (compared.metric, "position_rms_m")],
        learning=[
            charts.curve(drawn, f"exam/{name}", LABELS[name], log=name.endswith("_m"))
            for name in _LEARNING
            if f"exam/{name}" in learnt
        ],
        measure_curves=[
            charts.curve(drawn, key, name, log=True, leave_out=crashing) for key, name in measures.items()
        ],
        term_curves=[charts.curve(drawn, key, name) for key, name in terms.items()],
        settling=flight_charts.settling(flights),
        side_by_side=[
            (reason, *shown) for reason in reasons if (shown := flight_charts.side_by_side(reason, designs))
        ],
        **more,
    )
    write_atomic(path, page)


def _failures(compared: Comparison) -> dict[str | None, Outcomes]:
    """Returns, by exam, the outcomes of each design that failed an episode there."""
    found: dict[str | None, Outcomes] = {}
    places: Sequence[str | None] = compared.scorecard_exams
    for place in places or [compared.ranked_by]:
        each = [(design, losses.outcomes(design, place)) for design in compared.scored]
        if failing := [(design, outcomes) for design, outcomes in each if outcomes.keys() - {"succeeded"}]:
            found[place] = failing
    return found


def _keys(compared: Comparison, prefix: str) -> dict[str, str]:
    keys = [key for design in compared.designs for key in design.curve_keys(prefix)]
    return {key: key.removeprefix(prefix) for key in keys if key not in ("measure/alive", "reward/total")}


def _flights(design: Design) -> list[Flight]:
    """Loads a sample of a design's flights from its final exam, whose starts all designs share."""
    each = max(1, FLIGHTS_PER_DESIGN // len(design.runs))
    folders = [run.folder / run_folder.FLIGHTS for run in design.runs[:FLIGHTS_PER_DESIGN]]
    flights = [one for folder in folders if folder.is_dir() for one in load_flights(folder, each)]
    return [flight for flight in flights if len(flight) > 1]


def _late_mean(design: Design, key: str) -> float | None:
    """Returns the mean of a design's curve over the last quarter of training."""
    steps, values = design.curve(key)
    return float(np.nanmean(values[:, steps >= 0.75 * steps[-1]])) if len(steps) else None


def _penalties(design: Design) -> dict[str, float]:
    terms = design.runs[0].config["reward"]["terms"]
    penalties = [name for name, term in terms.items() if term["kind"] in ("penalty", "terminal")]
    return {name: abs(_late_mean(design, f"reward/{name}") or 0) for name in penalties}

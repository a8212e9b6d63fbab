"""Rank the designs of a finished sweep or study, and write a report.

  hoverpilot compare runs=multirun/2026-01-31/12-00-00-000000 out=report
  hoverpilot compare runs=DIR rank_by=recovery

Runs that differ only by seed are one design. They rank on the scorecard, unless rank_by= names an exam.
Every `evaluate` output under runs= is shown too. It writes report.html, metrics.json and plots/.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hoverpilot import cli
from hoverpilot.cli import terminal
from hoverpilot.common import run_folder
from hoverpilot.common.files import write_json
from hoverpilot.config.plans import Plan
from hoverpilot.errors import ConfigError
from hoverpilot.study import tracking
from hoverpilot.study.exam.scores import Metrics, show
from hoverpilot.study.report import comparison, drawing, page, tables, verdict
from hoverpilot.study.report.comparison import Comparison


@dataclass(frozen=True, kw_only=True)
class Compare(Plan):
    WRITES = (run_folder.REPORT, run_folder.METRICS)
    runs: Path
    experiment: str
    rank_by: str | None
    within: tuple[Path, ...] = ()  # if given, only these folders under `runs`


def run(plan: Compare) -> None:
    if not plan.runs.is_dir():
        raise ConfigError(f"runs={plan.runs} is not a folder.")
    if missing := [folder for folder in plan.within if not folder.is_dir()]:
        raise ConfigError(f"{missing[0]} is missing, so the ranking would leave a design out. Run its stage.")
    compared = comparison.load(plan.runs, plan.within, plan.rank_by)
    name = f"compare-{plan.runs.resolve().name}"
    with tracking.Tracker(plan.experiment).start_run(name, {"command": "compare"}) as mlflow:
        plan.save()
        publish(compared, plan.out, mlflow)


def rank_sweep(sweep: Path, mlflow: "tracking.Run") -> None:
    if any(map(run_folder.finished, run_folder.containing(sweep, run_folder.CURVES))):
        publish(comparison.load(sweep), sweep, mlflow)


def publish(
    compared: Comparison, out: Path, mlflow: "tracking.Run", headline: str = "", **page_parts: Any
) -> None:
    """To the folder, to MLflow and to the terminal."""
    page.write_page(out / run_folder.REPORT, compared, conclusion=headline, **page_parts)
    tables.write_plots(out / "plots", compared)
    write_json(out / run_folder.METRICS, tables.as_metrics(compared))
    mlflow.log_files([out / run_folder.REPORT, out / run_folder.METRICS])
    _log_designs(compared, mlflow)
    _show_table(compared)
    print(headline or verdict.headline(compared))
    for line in (*verdict.reasons(compared), *verdict.others(compared), *compared.notes):
        print(f"- {line}")
    print(f"\nThe report is {out / run_folder.REPORT}")
    terminal.show_charts(mlflow.designs_url)


def _log_designs(compared: Comparison, mlflow: "tracking.Run") -> None:
    ranked = list(enumerate(compared.designs, start=1))
    # Users' names hold characters that MLflow's keys cannot, so scores go by rank and names are values.
    mlflow.log_config({f"rank{rank}": design.name for rank, design in ranked})
    mlflow.delete_summaries()
    for rank, design in reversed(ranked):  # the UI lists the newest first
        mlflow.log_scores(f"rank{rank}", design.medians(compared.ranked_by))
        points = [
            (key, mean, step) for key in design.curve_keys() for step, mean in tables.mean_curve(design, key)
        ]
        for place in filter(None, design.estimates):
            medians = design.medians(place).items()
            points += [(f"{place}/{key}", value, 0) for key, value in medians if value is not None]
        settings = design.settings | {"rank": rank, "seeds": len(design.runs)}
        mlflow.add_summary(design.name, drawing.colour(rank - 1), settings, points)


def _show_table(compared: Comparison) -> None:
    rows: dict[str, dict[str | None, Metrics]] = {
        f"{rank}. {design.name}": {place: design.medians(place) for place in design.estimates}
        for rank, design in enumerate(compared.designs, start=1)
    }
    for place, pilots in compared.others.items():
        for pilot, metrics in pilots.items():
            rows.setdefault(pilot, {})[place] = metrics
    terminal.table(
        "Success rate and horizontal error, as medians over seeds",
        ("Design", *(place.removeprefix("twin/") for place in compared.places)),
        [(name, *(_cell(row.get(place)) for place in compared.places)) for name, row in rows.items()],
    )


def _cell(metrics: Metrics | None) -> str:
    names = ("success_rate", "position_rms_m")
    return "  ".join(show(name, metrics[name]) for name in names) if metrics else ""


COMMAND = cli.Command(Compare, run)

if __name__ == "__main__":
    cli.main("compare")

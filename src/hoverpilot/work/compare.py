"""Ranks finished runs, writes the report, and gives each design one run in MLflow."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hoverpilot.common import run_folder
from hoverpilot.common.files import write_json
from hoverpilot.config.plans import Compare
from hoverpilot.errors import ConfigError
from hoverpilot.study.report import comparison, drawing, page, tables
from hoverpilot.study.tracking import Run, Tracker


@dataclass(frozen=True)
class Ranking:
    compared: comparison.Comparison
    report: Path
    charts: str  # where MLflow's UI shows the designs


def compare(plan: Compare) -> Ranking:
    if not plan.runs.is_dir():
        raise ConfigError(f"runs={plan.runs} is not a folder.")
    if missing := [folder for folder in plan.within if not folder.is_dir()]:
        raise ConfigError(f"{missing[0]} is missing, so the ranking would leave a design out. Run its stage.")
    compared = comparison.load(plan.runs, plan.within, plan.rank_by)
    name = f"compare-{plan.runs.resolve().name}"
    with Tracker(plan.experiment).start_run(name, {"command": "compare"}) as mlflow:
        return publish(compared, plan.out, mlflow)


@contextlib.contextmanager
def grouped(experiment: str, folder: Path, command: str) -> Iterator[Run]:
    """The MLflow run that the jobs of a sweep or a search go under. None of them is left RUNNING."""
    tracker = Tracker(experiment)
    with tracker.run_of(folder, f"{command}-{folder.resolve().name}", {"command": command}) as mlflow:
        try:
            yield mlflow
        finally:
            for job in [path.parent for path in folder.rglob(run_folder.RUN) if path.parent != folder]:
                if not run_folder.finished(job) and (run := tracker.find_run(run_folder.mlflow_run_id(job))):
                    run.abandon()


def rank_sweep(sweep: Path, mlflow: Run) -> Ranking | None:
    if not any(run_folder.finished(path.parent) for path in sweep.rglob(run_folder.CURVES)):
        return None
    return publish(comparison.load(sweep), sweep, mlflow)


def publish(compared: comparison.Comparison, out: Path, mlflow: Run, **page_parts: Any) -> Ranking:
    page.write_page(out / run_folder.REPORT, compared, **page_parts)
    tables.write_plots(out / "plots", compared)
    write_json(out / run_folder.METRICS, tables.as_metrics(compared))
    # Users' names hold characters that MLflow's keys cannot, so scores go by rank and names are values.
    mlflow.log_config({f"rank{rank}": design.name for rank, design in enumerate(compared.designs, start=1)})
    for rank, design in enumerate(compared.designs, start=1):
        mlflow.log_scores(f"rank{rank}", design.medians(compared.ranked_by))
    mlflow.log_files([out / run_folder.REPORT, out / run_folder.METRICS])
    mlflow.delete_summaries()
    for rank, design in reversed(list(enumerate(compared.designs, start=1))):  # the UI lists the newest first
        points = [
            (key, value, step)
            for key in design.curve_keys()
            for step, value in tables.mean_curve(design, key)
        ]
        for place in filter(None, design.estimates):
            points += [
                (f"{place}/{key}", value, 0)
                for key, value in design.medians(place).items()
                if value is not None
            ]
        mlflow.add_summary(
            design.name,
            drawing.colour(rank - 1),
            design.settings | {"rank": rank, "seeds": len(design.runs)},
            points,
        )
    return Ranking(compared, out / run_folder.REPORT, mlflow.designs_url)

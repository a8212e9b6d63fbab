"""Ranks finished runs, and writes the report."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from hoverpilot.common import run_folder
from hoverpilot.common.files import write_json
from hoverpilot.config.plans import Compare
from hoverpilot.errors import ConfigError
from hoverpilot.study.report import comparison, page
from hoverpilot.study.tracking import Run, Tracker


def compare(plan: Compare) -> comparison.Comparison:
    if not plan.runs.is_dir():
        raise ConfigError(f"runs={plan.runs} is not a folder.")
    compared = comparison.load(plan.runs, plan.within)
    with Tracker(plan.experiment).start_run(
        f"compare-{plan.runs.resolve().name}", {"command": "compare"}
    ) as mlflow:
        _publish(compared, plan.out, mlflow)
    return compared


@contextlib.contextmanager
def grouped(experiment: str, sweep: Path) -> Iterator[Run]:
    """The MLflow run that a sweep's jobs go under. None of them is left RUNNING."""
    tracker = Tracker(experiment)
    with tracker.run_of(sweep, f"sweep-{sweep.name}", {"command": "sweep"}) as mlflow:
        try:
            yield mlflow
        except BaseException:
            for job in [path.parent for path in sweep.rglob(run_folder.RUN) if path.parent != sweep]:
                if not run_folder.finished(job) and (run := tracker.find_run(run_folder.mlflow_run_id(job))):
                    run.abandon()
            raise


def rank_sweep(sweep: Path, mlflow: Run) -> comparison.Comparison | None:
    if not any(run_folder.finished(path.parent) for path in sweep.rglob(run_folder.CURVES)):
        return None
    _publish(compared := comparison.load(sweep), sweep, mlflow)
    return compared


def _publish(compared: comparison.Comparison, out: Path, mlflow: Run) -> None:
    page.write_page(out / run_folder.REPORT, compared)
    page.write_plots(out / "plots", compared)
    write_json(out / run_folder.METRICS, page.as_metrics(compared))
    # Users' names hold characters that MLflow's keys cannot, so scores go by rank and names are values.
    mlflow.log_config({f"rank{rank}": design.name for rank, design in enumerate(compared.designs, start=1)})
    for rank, row in enumerate(compared.estimates[compared.exams[0]], start=1):
        mlflow.log_scores(f"rank{rank}", {name: value.iqm for name, value in row.items()})
    mlflow.log_files([out / run_folder.REPORT, out / run_folder.METRICS])

"""Rank the designs of a finished sweep or study, and write a report.

  hoverpilot compare runs=multirun/2026-01-31/12-00-00-000000 out=report

Runs that differ only by seed are one design. It writes report.html, metrics.json and plots/, and an
MLflow run. `evaluate` outputs under runs= are shown beside the twin's scores, and then decide the ranking.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from hoverpilot import cli, schema, terminal
from hoverpilot.errors import ConfigError
from hoverpilot.files import write_json
from hoverpilot.study import runs
from hoverpilot.study.scores import LABELS, show

if TYPE_CHECKING:
    from hoverpilot.study.comparison import Comparison
    from hoverpilot.tracking import Run

Config = schema.Compare
REPORT = "report.html"
WRITES = (REPORT, runs.METRICS)
_SHOWN = ("success_rate", "position_rms_m", "settling_time_s", "stick_movement")


def check(settings: Config) -> Config:
    if not settings.runs.is_dir():
        raise ConfigError(f"runs={settings.runs} is not a folder.")
    return settings


def run(settings: Config, out: Path, within: Sequence[Path] = ()) -> None:
    from hoverpilot.study import comparison
    from hoverpilot.tracking import Tracker

    compared = comparison.load(settings.runs, within)
    with Tracker(settings.experiment).start_run(
        f"compare-{settings.runs.resolve().name}", {"command": "compare"}
    ) as mlflow:
        publish(compared, out, mlflow)


def publish(compared: "Comparison", out: Path, mlflow: "Run") -> None:
    from hoverpilot.study import report
    from hoverpilot.study.comparison import spread

    for where, rows in compared.estimates.items():
        terminal.table(
            f"{where or 'Each its own exam'}: interquartile means, with [95% intervals] or (each seed)",
            ("Design", *(LABELS[name] for name in _SHOWN)),
            [
                (
                    f"{rank}. {design.name}",
                    *(f"{show(name, row[name].iqm)} {spread(name, row[name])}".strip() for name in _SHOWN),
                )
                for rank, (design, row) in enumerate(zip(compared.designs, rows, strict=True), start=1)
            ],
        )
    flawed = [
        f"{design.name} fails its audit."
        for design in compared.designs
        if design.audit and not design.audit["passed"]
    ]
    print(*compared.verdicts(), *flawed, *compared.notes, sep="\n")

    report.write_page(out / REPORT, compared)
    report.write_plots(out / "plots", compared)
    write_json(out / runs.METRICS, report.as_metrics(compared))
    # Users' names hold characters that MLflow's keys cannot, so scores go by rank and names are values.
    mlflow.log_config({f"rank{rank}": design.name for rank, design in enumerate(compared.designs, start=1)})
    for rank, row in enumerate(compared.estimates[compared.exams[0]], start=1):
        mlflow.log_scores(f"rank{rank}", {name: value.iqm for name, value in row.items()})
    mlflow.log_files([out / REPORT, out / runs.METRICS])
    print(f"\nThe report is {out / REPORT}")


if __name__ == "__main__":
    cli.main("compare")

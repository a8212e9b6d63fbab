"""Rank the designs of a finished sweep or study, and write a report.

  hoverpilot compare runs=multirun/2026-01-31/12-00-00-000000 out=report
  hoverpilot compare runs=DIR rank_by=recovery
  hoverpilot compare runs=DIR baseline=classic     each design's effect against that one

Runs that differ only by seed are one design. They rank on the scorecard, unless rank_by= names an exam.
Every `evaluate` output under runs= is shown too. It writes report.html, verdict.md and runs.csv,
and with a baseline, effects.csv.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hoverpilot import cli
from hoverpilot.cli import terminal
from hoverpilot.common import run_folder
from hoverpilot.common.validation import Positive
from hoverpilot.errors import ConfigError
from hoverpilot.study import tracking
from hoverpilot.study.plans import Plan
from hoverpilot.study.report import comparison, drawing, page, reasons, tables, verdict
from hoverpilot.study.report.comparison import Comparison


@dataclass(frozen=True, kw_only=True)
class Compare(Plan):
    WRITES = (run_folder.REPORT, run_folder.METRICS)
    runs: Path
    experiment: str
    rank_by: str | None
    baseline: str | None
    margin: Positive
    within: tuple[Path, ...] = ()  # if given, only these folders under `runs`


def run(plan: Compare) -> None:
    if not plan.runs.is_dir():
        raise ConfigError(f"runs={plan.runs} is not a folder.")
    if missing := [folder for folder in plan.within if not folder.is_dir()]:
        raise ConfigError(f"{missing[0]} is missing, so the ranking would leave a design out. Run its stage.")
    compared = comparison.load(plan.runs, plan.within, plan.rank_by, plan.baseline, plan.margin)
    name = f"compare-{plan.runs.resolve().name}"
    with tracking.Tracker(plan.experiment).start_run(name, {"command": "compare"}) as mlflow:
        plan.save()
        publish(compared, plan.out, mlflow)


def rank_sweep(sweep: Path, mlflow: "tracking.Run") -> None:
    if any(map(run_folder.finished, run_folder.containing(sweep, run_folder.CURVES))):
        publish(comparison.load(sweep), sweep, mlflow)


def publish(
    compared: Comparison,
    out: Path,
    mlflow: "tracking.Run",
    headline: str = "",
    findings: Sequence[str] = (),
    **page_parts: Any,
) -> None:
    """To the folder, to MLflow and to the terminal."""
    why = {} if findings else reasons.find(compared)
    headline, findings = headline or verdict.headline(compared), findings or verdict.findings(compared, why)
    report = out / run_folder.REPORT
    page.write_page(report, compared, why.values(), headline=headline, findings=findings, **page_parts)
    tables.write_verdict(out, compared, headline, findings)
    mlflow.log_files([report, *tables.write_all(out, compared)])
    _log_designs(compared, mlflow, report)
    terminal.table(*tables.ranking(compared))
    print(headline, *(f"- {line}" for line in (*findings, *compared.notes)), sep="\n")
    print(f"\nThe report is {report}")
    terms = mlflow.terms_url(compared.root.resolve())
    terminal.show_links({"The report": mlflow.report_url, "Reward terms": terms})


def _log_designs(compared: Comparison, mlflow: "tracking.Run", report: Path) -> None:
    """Each design gets a run with its mean curves, in place of any from an earlier ranking of these runs."""
    ranked = list(enumerate(compared.designs, start=1))
    # Users' names hold characters that MLflow's keys cannot, so scores go by rank and names are values.
    mlflow.log_config({f"rank{rank}": design.name for rank, design in ranked})
    runs_folder = compared.root.resolve()
    mlflow.delete_summaries(runs_folder)
    for rank, design in reversed(ranked):  # the UI lists the newest first
        mlflow.log_scores(f"rank{rank}", design.means(compared.ranked_by))
        points = [
            (key, mean, step) for key in design.curve_keys() for step, mean in tables.mean_curve(design, key)
        ]
        for place in compared.places:
            points += [
                (f"{place}/{key}", mean, 0) for key, mean in design.means(place).items() if mean is not None
            ]
        settings = design.settings | {"rank": rank, "seeds": len(design.runs)}
        files = [report] if rank <= page.DESIGNS_DRAWN else []  # hundreds of copies would fill the store
        colour = drawing.colour(rank - 1)
        summary = tracking.Summary(design.name, design.label, runs_folder, colour, settings, points, files)
        mlflow.add_summary(summary)


COMMAND = cli.Command(Compare, run)

if __name__ == "__main__":
    cli.main("compare")

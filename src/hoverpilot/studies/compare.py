"""Publishes a study's ranking: to its folder, to MLflow and to the terminal."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hoverpilot import tracking
from hoverpilot.common import run_folder
from hoverpilot.common.files import write_atomic
from hoverpilot.common.validation import Positive
from hoverpilot.errors import ConfigError
from hoverpilot.plans.base import Plan
from hoverpilot.reports import leaderboard, markdown, page, reasons, tables, terminal, verdict
from hoverpilot.reports.comparison import Comparison
from hoverpilot.reports.verdict import Verdict
from hoverpilot.tracking import links


@dataclass(frozen=True, kw_only=True)
class Compare(Plan):
    WRITES = (run_folder.REPORT, run_folder.METRICS)
    runs: Path
    experiment: str
    rank_by: str | None
    baseline: str | None
    margin: Positive | None


def run(plan: Compare) -> None:
    if not plan.runs.is_dir():
        raise ConfigError(f"runs={plan.runs} is not a folder.")
    compared = leaderboard.load(plan.runs, (), plan.rank_by, plan.baseline, plan.margin)
    is_moved = "experiment" in plan.typed  # which then gets every run, whatever other experiments hold
    is_changed = plan.rank_by or plan.baseline or plan.margin or is_moved
    is_an_ablation = (plan.runs / run_folder.plan_file("ablate")).is_file()  # which has a verdict of its own
    is_a_search = (plan.runs / run_folder.plan_file("search")).is_file()
    is_a_study = (plan.runs / run_folder.PLANS).is_file() and not (is_an_ablation or is_a_search)
    plan.save()
    tracker = tracking.Tracker(plan.experiment, sees_others=not is_moved)
    report(compared, plan.out, tracker, is_the_studys=is_a_study and not is_changed)


def report(compared: Comparison, out: Path, tracker: "tracking.Tracker", *, is_the_studys: bool) -> None:
    """Publishes a ranking. The study's own goes onto the study's MLflow run, and any other onto a new run."""
    name = compared.root.resolve().name
    if is_the_studys:
        opened = tracker.showing(compared.root, f"study-{name}", {"command": "study"})
    else:
        opened = tracker.new_run(f"compare-{name}", {"command": "compare"})
    with opened as mlflow:
        publish(compared, out, mlflow, tracker=tracker)


def publish(
    compared: Comparison,
    out: Path,
    mlflow: "tracking.Run",
    said: Verdict | None = None,
    headline: str = "",
    tracker: "tracking.Tracker | None" = None,
    **page_parts: Any,
) -> None:
    """Writes the report, brings MLflow up to date, and prints the verdict, which may be given."""
    why = {} if said else reasons.find(compared)
    said, report = said or verdict.of(compared, why, headline), out / run_folder.REPORT
    page.write_page(report, compared, said, why.values(), **page_parts)
    write_atomic(out / markdown.FILE, text := markdown.of(said, compared))
    mlflow.tag("mlflow.note.content", text)
    mlflow.log_files([report, *tables.write_all(out, compared)])
    designs = {
        design.name: {run.folder: run.config for run in design.runs} for design in compared.as_run.designs
    }
    tracker, place = tracker or tracking.Tracker(None), compared.ranked_by
    charts = tracking.log_study(tracker, mlflow, designs, compared.evaluations, place)
    if place and compared.scorecard_exams and compared.evaluations:
        with mlflow.surviving():
            for design in compared.as_run.designs:
                for one in design.runs:
                    tracking.log_scorecard(tracker, one.folder, place, one.scores[place].get("score"))
    mlflow.log_scores("rank1", {compared.metric: compared.mean(compared.as_run.designs[0])})
    terminal.table(*tables.ranking(compared))
    print(markdown.as_plain_text(said))
    print(f"\nThe report is {report}")
    terminal.show_links(
        {"The report": links.to_report(mlflow.experiment_id, mlflow.id), "The charts": charts}
    )

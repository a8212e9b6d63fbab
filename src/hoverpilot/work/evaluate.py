"""Examines a pilot, and adds the scores to its MLflow run."""

from pathlib import Path

from hoverpilot import factory
from hoverpilot.common import run_folder
from hoverpilot.common.files import read_json, write_json
from hoverpilot.config import policies
from hoverpilot.config.plans import Evaluate
from hoverpilot.study import records
from hoverpilot.study.exam.rules import Draw
from hoverpilot.study.report import pictures
from hoverpilot.study.tracking import Run, Tracker
from hoverpilot.work import Progress, quietly
from hoverpilot.work.exam import Result, take_exam


def evaluate(plan: Evaluate, progress: Progress = quietly) -> Result:
    trained, stored = policies.folder(plan.policy), plan.stored()
    pilot, tracker, where = factory.make_pilot(plan), Tracker(plan.experiment), records.place(stored)
    mlflow = tracker.find_run(run_folder.mlflow_run_id(trained)) if trained else None

    result = take_exam(pilot, plan, Draw.EXAM.rng(plan.seed), progress)
    files = [pictures.of_flight(plan.out, result.first_flight, plan.exam), plan.out / run_folder.METRICS]
    plan.save()
    whose = {
        "policy_sha256": trained and run_folder.fingerprint(trained),
        "where": where,
        "pilot": policies.label(plan.policy),
    }
    write_json(
        plan.out / run_folder.EXAM, whose | {"sitting": records.conditions(stored)}
    )  # the format's word
    write_json(plan.out / run_folder.METRICS, result.metrics)

    if mlflow and trained:
        where = _free_place(mlflow, stored, trained)
        steps = read_json(trained / run_folder.METRICS).get("steps", 0) if run_folder.finished(trained) else 0
        mlflow.log_scores(where, result.metrics, steps)
        mlflow.log_files(files, where)
        return result
    # A pilot with no run in this store.
    name = f"{policies.label(plan.policy)}-{where.replace('/', '-')}"
    with tracker.start_run(name, {"command": "evaluate"}) as mlflow:
        mlflow.log_config(stored)
        mlflow.log_scores(where, result.metrics)
        mlflow.log_files(files, where)
    return result


def _free_place(mlflow: Run, plan: records.Tree, trained: Path) -> str:
    """Scores replace only those of the same exam on the same aircraft, and never the run's own."""
    where, conditions = records.place(plan), records.conditions(plan)
    own = records.read_plan(trained) if (trained / run_folder.CONFIG).is_file() else plan
    own_conditions, draws = (
        records.own_exams(own).get(where),
        {key: plan[key] for key in ("episodes", "seed")},
    )
    plain, named, exact = records.places(where, conditions | draws if own_conditions else conditions)
    if plan["simulator"]["name"] == "twin" and plan["aircraft"] != own["aircraft"]:
        altered = plan["aircraft"]["name"] == own["aircraft"]["name"]
        return mlflow.first_free([exact] if altered else [named, exact], exact)
    if own_conditions and (own_conditions, own["episodes"], 0) != (conditions, *draws.values()):
        return mlflow.first_free([named, exact], exact)
    return mlflow.first_free([plain, named, exact], exact)

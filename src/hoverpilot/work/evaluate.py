"""Examines a pilot, and adds the scores to its MLflow run."""

import hashlib
import json
import re
from pathlib import Path

from hoverpilot import factory
from hoverpilot.common import run_folder
from hoverpilot.common.files import read_json, write_json
from hoverpilot.config.plans import PID, Evaluate
from hoverpilot.study import records
from hoverpilot.study.report import pictures
from hoverpilot.study.tracking import Run, Tracker
from hoverpilot.work import Progress, quietly
from hoverpilot.work.exam import Result, take_exam


def evaluate(plan: Evaluate, progress: Progress = quietly) -> Result:
    trained, stored = None if plan.policy == PID else Path(plan.policy), plan.stored()
    pilot, tracker, where = factory.make_pilot(plan), Tracker(plan.experiment), records.place(stored)
    mlflow = tracker.find_run(run_folder.mlflow_run_id(trained)) if trained else None

    result = take_exam(pilot, plan, plan.seed, progress)
    files = [pictures.of_flight(plan.out, result.first_flight, plan.exam), plan.out / run_folder.METRICS]
    plan.save()
    whose = {"policy_sha256": trained and run_folder.fingerprint(trained), "where": where}
    write_json(plan.out / run_folder.EXAM, whose | {"sitting": records.conditions(stored)})
    write_json(plan.out / run_folder.METRICS, result.metrics)

    if mlflow and trained:
        where = _free_place(mlflow, stored, trained)
        steps = read_json(trained / run_folder.METRICS).get("steps", 0) if run_folder.finished(trained) else 0
        mlflow.log_scores(where, result.metrics, steps)
        mlflow.log_files(files, where)
        return result
    # The PID pilot, or a policy from another store.
    name = f"{Path(plan.policy).name}-{where.replace('/', '-')}"
    with tracker.start_run(name, {"command": "evaluate"}) as mlflow:
        mlflow.log_config(stored)
        mlflow.log_scores(where, result.metrics)
        mlflow.log_files(files, where)
    return result


def _free_place(mlflow: Run, plan: records.Tree, trained: Path) -> str:
    """Scores replace only those of the same exam on the same aircraft, and never the run's own."""
    simulator, exam, conditions = plan["simulator"], plan["exam"]["name"], records.conditions(plan)
    flown = (
        plan["aircraft"]
        if simulator["name"] == "twin"
        else simulator.get(f"{simulator.get('physics')}_airframe")
    )
    aircraft = re.sub(r"[^\w-]", "_", (flown or {}).get("name") or "other")
    digest = hashlib.sha256(json.dumps(conditions, sort_keys=True).encode()).hexdigest()[:6]
    places = [f"{simulator['name']}/{name}{exam}" for name in ("", f"{aircraft}/", f"{aircraft}-{digest}/")]
    own = records.read_plan(trained) if (trained / run_folder.CONFIG).is_file() else plan
    same_draws = (plan["episodes"], plan["seed"]) == (own["episodes"], 0)
    if places[0] == records.place(own):
        taken = conditions != records.conditions(own) or not same_draws
    else:
        taken = simulator["name"] == "twin" and plan["aircraft"] != own["aircraft"]
    return mlflow.first_free(places[taken:], digest)

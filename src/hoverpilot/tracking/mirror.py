"""Brings MLflow up to date with a job's or a study's folder. What the store has is not logged again.

Everything is read from the folder, so a colleague's store can be filled from a folder that they pulled.
"""

import contextlib
from collections.abc import Mapping, Sequence
from pathlib import Path

from mlflow.entities import RunData

from hoverpilot.common import run_folder
from hoverpilot.common.files import read_json
from hoverpilot.common.validation import Tree, flatten, is_under, key_of
from hoverpilot.exams import scores
from hoverpilot.learning.curves import read_points
from hoverpilot.plans import keys, naming, records
from hoverpilot.tracking import links
from hoverpilot.tracking.models import log_model
from hoverpilot.tracking.run import Run, as_key
from hoverpilot.tracking.tracker import Tracker

_WEIGHTS_TAG = "policy_sha256"  # set once all of a finished run is logged
# Hundreds of settings that seldom differ. Each is a parameter only if it was typed; config.yaml has them all.
_SELDOM_SET = ("exam", "scorecard", "pid", "aircraft", "simulator", "routine")
_PICTURES = ("flight.png", "flight.gif", "curves.png")
_RANKS_TAGGED = 10


def run_name(plan: Tree, code: Mapping[str, bytes]) -> str:
    """It ends with a digest of the design, which any edit to the design changes."""
    return f"{naming.of_run(plan)} #{keys.digest(keys.training(plan, code))}"


def run_tags(plan: Tree, code: Mapping[str, bytes]) -> Tree:
    return {
        "command": "train",
        "design": plan["name"] or plan["reward"]["name"],
        "algo": plan["algo"]["name"],
        "seed": plan["seed"],
        links.DESIGN_TAG: f"{naming.of_design(plan)} #{keys.digest(keys.training(plan, code))}",
    }


def log_start(run: Run, folder: Path) -> None:
    """Logs what a training run's folder holds before its exams: its settings, sources, audit and curves."""
    run.log_config(_parameters(records.read_plan(folder)))
    run.log_files(_existing(folder, run_folder.CONFIG, run_folder.AUDIT))
    run.log_folder(folder / run_folder.SOURCE)
    run.log_missing_points(read_points(folder))


def log_results(run: Run, folder: Path, metrics: scores.Metrics) -> None:
    """Logs a training run's scores, policy, model and pictures."""
    for place, marks in _by_place(records.read_plan(folder), metrics).items():
        run.log_scores(place, marks, int(metrics["steps"] or 0))
    run.log_files(_existing(folder, run_folder.DESCRIPTION, run_folder.WEIGHTS, run_folder.CONFIG), "policy")
    log_model(run, folder)
    run.log_files(_existing(folder, run_folder.EPISODES, *_PICTURES))
    run.log_json(run_folder.METRICS, metrics)
    if not run.has_failed:
        run.tag(_WEIGHTS_TAG, run_folder.fingerprint(folder))


def log_exam(tracker: Tracker, folder: Path, trained: Path | None, study: Run | None = None) -> None:
    """Logs an `evaluate` output onto the run that trained its policy, or else onto a run for the pilot."""
    record, metrics = records.exam_record(folder), read_json(folder / run_folder.METRICS)
    flown = records.evaluation_plan(folder) | {"exam": record["sitting"]["exam"]}
    if "simulator" not in flown:  # the first release saved no plan, and its run has the scores
        return
    run = tracker.run_of(trained) if trained else None
    with contextlib.ExitStack() as stack:
        if trained and run and _holds_weights(run, record["policy_sha256"]):
            place, steps = _free_place(run, flown, trained), run_folder.steps_trained(trained)
        elif study and _has_pilots_score(tracker, keys.place(flown), metrics):
            return
        else:
            run, steps = _pilots_run(tracker, stack, record["pilot"], flown, study), 0
            place = run.first_free(names := keys.places(keys.exam(flown)), names[-1])
        headline = "score" if "score" in metrics else "success_rate"
        if not run.has_value(f"{place}/{headline}", metrics[headline]):
            run.log_scores(place, metrics, steps)
            run.log_files(_existing(folder, run_folder.EPISODES, *_PICTURES), place)
            run.log_json(f"{place}/{run_folder.METRICS}", metrics)


def log_study(
    tracker: Tracker,
    study: Run,
    designs: Mapping[str, Mapping[Path, Tree]],
    evaluations: Sequence[Path],
    ranked_by: str | None,
) -> str:
    """Logs the runs and evaluations that the store lacks.

    `designs` has the plan of each one's runs by folder, the best design first.
    Returns a link to the charts that compare the designs.
    """
    plans = {folder: plan for runs in designs.values() for folder, plan in runs.items()}
    runs: list[Run] = []
    with study.surviving():
        tracker.warn_of_local_files(study)
        runs += (_log_training(tracker, folder, plan, study) for folder, plan in plans.items())
        by_weights = {run_folder.fingerprint(folder): folder for folder in plans} if evaluations else {}
        for folder in evaluations:
            log_exam(tracker, folder, by_weights.get(records.exam_record(folder)["policy_sha256"]), study)
        _tag_ranks(study, list(designs))
    curves = dict.fromkeys(key for some in designs.values() for key, _, _ in read_points(next(iter(some))))
    experiment = (runs or [study])[0].experiment_id
    score = ranked_by and as_key(f"{ranked_by}/score")
    study.save_view(experiment, links.view([run.id for run in runs], score, [*map(as_key, curves)]))
    return links.to_view(experiment, study.id)


def log_scorecard(tracker: Tracker, folder: Path, place: str, score: float | None) -> None:
    """Logs the mean of a run's evaluations, which is in no job's folder."""
    if (run := tracker.run_of(folder)) and not run.has_value(f"{place}/score", score):
        run.log_scores(place, {"score": score}, run_folder.steps_trained(folder))


def _log_training(tracker: Tracker, folder: Path, plan: Tree, study: Run) -> Run:
    metrics, code = read_json(folder / run_folder.METRICS), records.kept_code(folder, plan)
    tags, run = run_tags(plan, code), tracker.run_of(folder)
    logged = run.stored().data if run else None
    if not (run and logged and _is_whole(logged, folder, _by_place(plan, metrics))):
        with tracker.showing(folder, run_name(plan, code), tags, study.id) as run:
            log_start(run, folder)
            log_results(run, folder, metrics)
    if logged and logged.tags.get(links.DESIGN_TAG) != tags[links.DESIGN_TAG]:
        run.tag(links.DESIGN_TAG, tags[links.DESIGN_TAG])
    return run


def _is_whole(logged: RunData, folder: Path, by_place: Mapping[str, scores.Metrics]) -> bool:
    """Whether a run has the folder's weights, and a score for each of its exams."""
    has_scores = all(as_key(f"{place}/success_rate") in logged.metrics for place in by_place)
    return has_scores and logged.tags.get(_WEIGHTS_TAG) == run_folder.fingerprint(folder)


def _by_place(plan: Tree, metrics: scores.Metrics) -> dict[str, scores.Metrics]:
    own = {key: value for key, value in metrics.items() if "/" not in key and key != "steps"}
    named = {f"{plan['simulator']['name']}/{exam}": marks for exam, marks in scores.by_exam(metrics).items()}
    return ({keys.place(plan): own} if own else {}) | named


def _parameters(plan: Tree) -> Tree:
    typed = [key_of(override) for override in plan["overrides"] if "." in override.partition("=")[0]]
    named = [f"{group}.name" for group in _SELDOM_SET]
    return {
        key: value
        for key, value in flatten(plan).items()
        if not is_under(key, *_SELDOM_SET, "out", "resume") or key in named or is_under(key, *typed)
    }


def _existing(folder: Path, *names: str) -> list[Path]:
    return [folder / name for name in names if (folder / name).is_file()]


def _holds_weights(run: Run, checksum: str) -> bool:
    with run.surviving():
        return run.stored().data.tags.get(_WEIGHTS_TAG, checksum) == checksum
    return True


def _free_place(run: Run, flown: Tree, trained: Path) -> str:
    """The name for an evaluation's scores on a training run.

    They replace only scores of the same exam on the same aircraft, and never the run's final scores.
    """
    where, conditions = keys.place(flown), keys.exam(flown)
    training = records.read_plan(trained) if (trained / run_folder.CONFIG).is_file() else flown
    final = keys.final_exams(training).get(where)
    draws = {"episodes": flown["episodes"], "seed": flown["seed"]}
    plain_name, named, exact = keys.places(conditions | draws if final else conditions)
    if flown["simulator"]["name"] == "twin" and flown["aircraft"] != training["aircraft"]:
        altered = flown["aircraft"]["name"] == training["aircraft"]["name"]
        return run.first_free([exact] if altered else [named, exact], exact)
    if final and (final, training["episodes"], 0) != (conditions, *draws.values()):
        return run.first_free([named, exact], exact)
    return run.first_free([plain_name, named, exact], exact)


def _has_pilots_score(tracker: Tracker, place: str, metrics: scores.Metrics) -> bool:
    """Whether `evaluate` has logged this result already. A score has too many digits to recur by chance."""
    key, score = as_key(f"{place}/score"), metrics.get("score")
    return bool(score and tracker.search(f"tags.command = 'evaluate' AND metrics.`{key}` = {score!r}"))


def _pilots_run(
    tracker: Tracker, stack: contextlib.ExitStack, pilot: str, flown: Tree, study: Run | None
) -> Run:
    """In a study, one run holds all of a pilot's exams. Elsewhere, each evaluation has a run of its own."""
    tags = {"command": "evaluate", "pilot": pilot}
    if study is None:
        run = stack.enter_context(tracker.new_run(f"{pilot}-{keys.place(flown).replace('/', '-')}", tags))
        run.log_config(_parameters(flown))
        return run
    for run in tracker.search(f"tags.`mlflow.parentRunId` = '{study.id}' AND tags.command = 'evaluate'"):
        if run.stored().data.tags.get("pilot") == pilot:
            return run
    return stack.enter_context(tracker.new_run(pilot, tags, study.id))


def _tag_ranks(study: Run, names: Sequence[str]) -> None:
    """The ranks are tags, as a parameter could not follow a later ranking."""
    ranks = {f"rank{rank}": name for rank, name in enumerate(names[:_RANKS_TAGGED], start=1)}
    for key in study.stored().data.tags.keys() - ranks.keys():
        if key.removeprefix("rank").isdigit():
            study.untag(key)
    for key, name in ranks.items():
        study.tag(key, name)

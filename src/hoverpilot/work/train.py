"""Trains a policy, examines it, and logs both."""

import contextlib
import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from hoverpilot import factory
from hoverpilot.common import modules, run_folder
from hoverpilot.common.files import write_atomic, write_json
from hoverpilot.common.validation import plain
from hoverpilot.config import policies
from hoverpilot.config.plans import Train
from hoverpilot.envs.recording import RecordFlights
from hoverpilot.errors import WriteError
from hoverpilot.learning.learner import Learner
from hoverpilot.learning.student import Distillation
from hoverpilot.learning.teaching import BriefedVecEnv, Teacher
from hoverpilot.learning.training import Judge, Training
from hoverpilot.learning.vec_env import HoverVecEnv, LinkVecEnv, TwinVecEnv
from hoverpilot.pilots.policy import Policy
from hoverpilot.study import records
from hoverpilot.study.audit import checks, sample_flights
from hoverpilot.study.exam import scores
from hoverpilot.study.exam.flights import fly_in_twin
from hoverpilot.study.exam.rules import Draw
from hoverpilot.study.report import pictures
from hoverpilot.study.tracking import Run, Tracker, models
from hoverpilot.work import Progress, quietly
from hoverpilot.work.exam import Result, take_exam

log = logging.getLogger(__name__)
FLIGHTS_KEPT = 10
Watch = Callable[[Policy], None]


def train(
    plan: Train, progress: Progress = quietly, *, watch: Watch = lambda *_: None, draw_pictures: bool = True
) -> Result:
    """`watch` gets the policy at each exam along the way, and may raise to stop the run."""
    out, audit = plan.out, _audit(plan, warn=plan.draws == "exam")
    with contextlib.ExitStack() as tracked:
        with _open_env(plan) as env:
            learner = (Teacher if plan.student else Learner)(plan.algo, env, plan.seed, plan.body_axes)
            if plan.init is not None:
                if not (out / run_folder.CHECKPOINT).exists():
                    learner.start_from(_first_policy(plan.init, plan))
                learner.skip_random_warm_up()
            folder = out / run_folder.TEACHER if plan.student else out
            training = Training(learner, plan.steps, plan.schedule, _judge(plan, watch), folder)
            mlflow = tracked.enter_context(_begin(plan))
            write_json(out / run_folder.AUDIT, plain(audit))
            try:
                with progress(plan.run_name, plan.steps) as update:
                    training.run(mlflow.log_points, update)
                if plan.student and isinstance(learner, Teacher):
                    distillation = Distillation(learner, training.points, plan.student, plan.seed, out)
                    with progress("student", plan.student.rounds) as update:
                        distillation.run(mlflow.log_points, update)
            except KeyboardInterrupt as stop:
                raise type(stop)(f"Saved at step {learner.steps}; continue with resume={out}") from None
            except WriteError as error:
                raise WriteError(f"{error} resume={out} goes on from the last checkpoint.") from None

        # The same exams for every seed and design, so that their scores differ only by the policy.
        policy, draw = Policy.load(out), Draw[plan.draws.upper()]
        result = take_exam(policy, plan, draw.rng(), progress, FLIGHTS_KEPT)
        card = scorecard(policy, plan, plan.episodes, draw, known={plan.exam.name: result.metrics})
        metrics = result.metrics | {f"{exam}/{key}": own[key] for exam, own in card.items() for key in own}
        drawn = (
            pictures.of_training(out, result.first_flight, plan.exam, plan.reward) if draw_pictures else []
        )
        write_json(out / run_folder.METRICS, metrics | {"steps": learner.steps})
        for exam, own in card.items():
            mlflow.log_scores(f"{plan.simulator.name}/{exam}", own, learner.steps)
        mlflow.log_files([out / run_folder.DESCRIPTION, out / run_folder.WEIGHTS, out / plan.FILE], "policy")
        models.log(mlflow, out)
        mlflow.log_files([*drawn, out / run_folder.METRICS, out / run_folder.AUDIT])
    return replace(result, metrics=metrics, charts=mlflow.charts_url)


def scorecard(
    policy: Policy, plan: Train, episodes: int, draw: Draw, known: dict[str, scores.Metrics] | None = None
) -> dict[str, scores.Metrics]:
    """Each exam's metrics, and their mean under `scorecard`."""
    card = dict(known or {})
    for name, exam in (plan.scorecard or {plan.exam.name: plan.exam}).items():
        if name not in card:
            card[name] = scores.summarise(fly_in_twin(policy, plan.task, exam, episodes, draw.rng()), exam)
    return card | ({scores.SCORECARD: scores.mean_of([*card.values()])} if plan.scorecard else {})


def rehearse(plan: Train) -> None:
    """Raise now what training in the twin would raise as it starts."""
    _audit(plan, warn=False)
    Learner(plan.algo, TwinVecEnv(plan.task, plan.algo.envs), plan.seed)
    Tracker(plan.experiment)


def _first_policy(folder: Path, plan: Train) -> Policy:
    policy = Policy.load(policies.folder(folder) or folder)
    return policy.specialised(plan.aircraft.parameters) if policy.description.memory else policy


def _audit(plan: Train, *, warn: bool = True) -> checks.Report:
    """It calls every term, so a broken one is found before anything is written."""
    repeat = plan.algo.action_repeat
    flights = sample_flights.fly(plan.task, plan.exam, plan.pid, seed=0, action_repeat=repeat, quick=True)
    report = checks.examine(plan.reward, flights, plan.exam, plan.algo.gamma)
    for finding in report.findings:
        if warn and finding.severity == "serious":
            log.warning("reward=%s: %s", plan.reward.name, finding.message)
    return report


@contextlib.contextmanager
def _open_env(plan: Train) -> Iterator[HoverVecEnv]:
    algo = plan.algo
    if plan.simulator.name == "twin":
        yield (BriefedVecEnv if plan.student else TwinVecEnv)(
            plan.task, algo.envs, algo.reward_scale, algo.action_repeat
        )
        return
    with (
        factory.open_env(plan.simulator, plan.task, plan.seed) as env,
        RecordFlights(env, plan.out / "training_flights") as recorded,
    ):
        yield LinkVecEnv(recorded, algo.reward_scale, algo.action_repeat)


def _judge(plan: Train, watch: Watch) -> Judge | None:
    def examine(policy: Policy) -> scores.Metrics:
        watch(policy)
        exams = [plan.exam, *(one for one in plan.scorecard.values() if one.routine and one != plan.exam)]
        episodes, draw = plan.schedule.exam_episodes, Draw.CHECKPOINT
        metrics = scores.mean_of(
            [
                scores.summarise(fly_in_twin(policy, plan.task, one, episodes, draw.rng()), one)
                for one in exams
            ]
        )
        return {name: metrics[name] for name in scores.LABELS}

    return Judge(examine, scores.cost) if plan.simulator.name == "twin" else None


def _begin(plan: Train) -> Run:
    tags = {"command": "train", "design": plan.design, "algo": plan.algo.name, "seed": plan.seed}
    mlflow = Tracker(plan.experiment).run_of(plan.out, plan.run_name, tags, plan.parent_run)
    run_folder.unfinish(plan.out)
    plan.save()
    mlflow.log_config(plan.stored())
    mlflow.log_files([plan.out / plan.FILE])
    if plan.sources:  # a resumed run keeps those that it began with
        folder = plan.out / run_folder.SOURCE
        for name, text in plan.sources.items():
            write_atomic(folder / "conf" / name, text)
        modules.copy(records.functions(plan.stored()), folder)
        mlflow.log_folder(folder)
    return mlflow

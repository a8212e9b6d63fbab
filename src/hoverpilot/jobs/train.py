"""The job of `train`: audits the reward, learns, takes the exams, and logs it all."""

import contextlib
import logging
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from hoverpilot import tracking
from hoverpilot.common import run_folder
from hoverpilot.common.files import write_json
from hoverpilot.envs.realflight import RealFlightEnv
from hoverpilot.envs.recording import RecordFlights
from hoverpilot.errors import ConfigError, WriteError
from hoverpilot.exams import scores
from hoverpilot.exams.audit import checks, mending
from hoverpilot.exams.rules import Draw
from hoverpilot.flight.flight import Flight
from hoverpilot.flight.logs import load_flights
from hoverpilot.jobs import along_the_way, recorded_flights, resuming, simulators
from hoverpilot.jobs.along_the_way import Watch
from hoverpilot.jobs.take_exams import Result, take_exams
from hoverpilot.jobs.train_plan import Train
from hoverpilot.learning.term_checks import TermWatch
from hoverpilot.pilots.policy import Policy
from hoverpilot.plans import estimate, records
from hoverpilot.plans.base import TwinSimulator
from hoverpilot.reports import pictures, summaries, terminal
from hoverpilot.tracking import links, policies

if TYPE_CHECKING:
    from hoverpilot.learning.session import Session

log = logging.getLogger(__name__)

FLIGHTS_KEPT = 10
TRAINING_FLIGHTS = "training_flights"


def run(plan: Train) -> float | None:
    """Trains, prints the scores, and returns 100 less the score."""
    print(estimate.of_runs([plan]))
    result, mlflow = train(plan, terminal.progress)
    if result:
        summaries.of_exams(plan.label, plan.exam, plan.simulator, result.by_exam, result.first_flight)
    print(f"The policy{'' if plan.parent_run else ' and its pictures'}: {plan.out}")
    terminal.show_links({"Its curves": links.to_curves(mlflow.experiment_id, mlflow.id)})
    return scores.cost(result.by_exam) if result else None


def train(
    plan: Train,
    progress: terminal.Progress = terminal.quietly,
    *,
    watch: Watch | None = None,
    briefly: bool = False,
) -> tuple[Result | None, "tracking.Run"]:
    """Does the whole job. Learning goes on from any checkpoint in `out`.

    `watch` gets the results of the exams along the way, and may raise to stop the run. `briefly` leaves out
    the warnings and the pictures. A sweep's jobs draw no pictures either, as its report has them.
    """
    with contextlib.ExitStack() as until_logged:
        plan, steps, mlflow = _learn(plan, until_logged, progress, watch, briefly=briefly)
        result, metrics = None, scores.Metrics()
        if plan.episodes:
            result = _take_exams(plan, progress)
            metrics = result.metrics | scores.with_exam_names(result.by_exam)
            if not (briefly or plan.parent_run):
                pictures.of_training(plan.out, result.first_flight, plan.exam, plan.reward)
        metrics["steps"], weights = steps, run_folder.fingerprint(plan.out)
        run_folder.update_record(
            plan.out, design=records.design_of(plan.out), policy_sha256=weights, steps=steps
        )
        tracking.log_results(mlflow, plan.out, metrics)
    write_json(plan.out / run_folder.METRICS, metrics)  # last, as it marks the run as finished
    return result, mlflow


def learn_on_the_ground(plan: Train) -> None:
    """Does the part of the job that needs no simulator: learning from flights=."""
    with contextlib.ExitStack() as stack:
        _learn(plan, stack, terminal.quietly, None, briefly=True, may_fly=False)


def _learn(
    plan: Train,
    until_logged: contextlib.ExitStack,
    progress: terminal.Progress,
    watch: Watch | None,
    *,
    briefly: bool,
    may_fly: bool = True,
) -> tuple[Train, int, "tracking.Run"]:
    """Returns the plan as it is saved, the steps trained, and the MLflow run, which `until_logged` ends."""
    goes_on = (plan.out / run_folder.CHECKPOINT).exists()
    plan = resuming.with_history(plan) if goes_on else replace(plan, extended_from=None)
    report, flights = audit(plan), _given_flights(plan)
    if not (report.passed or briefly):
        report = mending.with_advice(report, plan.reward, plan.audit)
        flaws = [finding.message for finding in report.findings if finding.severity == "serious"]
        log.warning("reward=%s: %s %s", plan.reward.name, " ".join(flaws), report.advice)
    with contextlib.ExitStack() as while_flying:
        session = _prepare_learning(plan, while_flying, watch)  # a bad setting fails before any writing
        mlflow = _begin_run(plan, report, until_logged)
        try:
            session.run(mlflow.log_points, progress, plan.label, flights, may_fly=may_fly)
        except KeyboardInterrupt as stop:
            steps = session.learner.steps
            raise type(stop)(f"Saved at step {steps}. To go on: {plan.to_resume()}") from None
        except WriteError as error:
            raise WriteError(f"{error} To go on from the last checkpoint: {plan.to_resume()}") from None
    return plan, session.learner.steps, mlflow


def _given_flights(plan: Train) -> list[Flight]:
    if not plan.flights:
        return []
    if recorded_flights.checksum(plan.flights) != plan.flights_sha256:
        raise ConfigError(f"flights={plan.flights} holds other flights than it did when this run began.")
    return recorded_flights.load(plan.flights, plan.env)


def train_briefly(plan: Train) -> None:
    train(plan, briefly=True)


def audit(plan: Train) -> checks.Report:
    """Audits the reward. That calls every term, so a broken one is found before anything is written."""
    TermWatch(plan.task)
    return plan.audit(plan.reward)


def rehearse(plan: Train) -> None:
    """Raises now whatever training in the twin would raise as it starts."""
    audit(plan)
    with contextlib.ExitStack() as stack:
        _prepare_learning(plan, stack, None)
    tracking.Tracker(plan.experiment)


def _prepare_learning(plan: Train, stack: contextlib.ExitStack, watch: Watch | None) -> "Session":
    from hoverpilot.learning.session import Session  # PyTorch's 1.3 s would delay the word of a mistyped key

    link, over_link = None, None
    if not isinstance(plan.simulator, TwinSimulator):
        opened = simulators.open_client(plan.simulator, plan.seed, plan.env.conditions)
        client, physics = stack.enter_context(opened)
        env = RealFlightEnv(plan.task, lambda: client)
        over_link = client, physics or plan.aircraft.parameters
        link = stack.enter_context(RecordFlights(env, plan.out / TRAINING_FLIGHTS))
    session = Session(plan.task, plan.algo, plan.seed, link, plan.student, plan.body_axes)
    if any((plan.out / TRAINING_FLIGHTS).glob("*.parquet")):
        session.learner.learn_from(load_flights(plan.out / TRAINING_FLIGHTS), are_its_own=True)
    if plan.init or plan.flights:
        session.learner.skip_random_warm_up()
    if plan.init and not (plan.out / run_folder.CHECKPOINT).exists():
        start = Policy.load(folder := policies.folder(plan.init) or Path(plan.init))
        if plan.policy_sha256 not in (None, run_folder.fingerprint(folder)):
            raise ConfigError(f"init={plan.init} holds other weights than it did when this study began.")
        session.start_from(start)

    examine = partial(along_the_way.examine, plan, over_link, watch)
    can_wait = not (link or watch or plan.schedule.keep == "best")
    session.schedule(plan.out, plan.steps, plan.extended_from or plan.steps, plan.schedule, examine, can_wait)
    return session


def _begin_run(plan: Train, report: checks.Report, stack: contextlib.ExitStack) -> "tracking.Run":
    tree, tracker = plan.to_tree(), tracking.Tracker(plan.experiment)
    name, tags = tracking.run_name(tree, plan.sources), tracking.run_tags(tree, plan.sources)
    mlflow = stack.enter_context(tracker.running(plan.out, name, tags, plan.parent_run))
    run_folder.unfinish(plan.out)
    if not (plan.out / run_folder.CHECKPOINT).exists():  # or it keeps the sources that it began with
        plan.save_sources()
    plan.save()
    write_json(plan.out / run_folder.AUDIT, report.to_tree())
    tracking.log_start(mlflow, plan.out)
    return mlflow


def _take_exams(plan: Train, progress: terminal.Progress) -> Result:
    """Takes the final exams. Every seed and design gets the same episodes, so only the policy differs."""
    policy, weights, rngs = (
        Policy.load(plan.out),
        run_folder.fingerprint(plan.out),
        Draw[plan.draws.upper()].rng,
    )
    result = take_exams(policy, weights, plan, plan.exams, plan.episodes, rngs, progress, FLIGHTS_KEPT)
    return replace(result, by_exam=along_the_way.with_scorecard(plan, result.by_exam))

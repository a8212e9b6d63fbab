"""Train a policy to hover, and examine it.

  hoverpilot train                               PPO on the balanced reward, in the twin
  hoverpilot train reward=aggressive algo=sac
  hoverpilot train -m reward=balanced,smooth seed=0,1,2   on every core
  hoverpilot train -m reward=balanced,smooth seeds=auto   until the verdict is settled
  hoverpilot train aircraft_file=fit/aircraft.yaml
  hoverpilot train algo=sac simulator=realflight   learn in RealFlight, from nothing
  hoverpilot train simulator=realflight init=DIR   fine-tune a policy over the Link
  hoverpilot train resume=DIR                      continue a run or a sweep that was stopped
  hoverpilot train -m resume=SWEEP "seed=range(8)"  add the seeds that a sweep lacks
  hoverpilot train rerun=ID                        the same config again, from an MLflow run or a folder
  hoverpilot train recipe=designs

Also: seed= steps= aircraft= exam= routine=
env/observation= env/boundary= env/readiness= env.controls=
reward.terms.<name>.weight= algo.params.<name>=
"""

import contextlib
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from hoverpilot import cli, compare, engine, evaluate, factory, rounds
from hoverpilot.cli import terminal
from hoverpilot.common import run_folder
from hoverpilot.common.files import write_json
from hoverpilot.common.validation import plain
from hoverpilot.config import policies, resuming
from hoverpilot.config.overrides import key_of
from hoverpilot.envs.realflight import RealFlightEnv
from hoverpilot.envs.recording import RecordFlights
from hoverpilot.errors import ConfigError, JobsFailed, WriteError
from hoverpilot.flight import CONTROLS
from hoverpilot.learning.curves import read_points
from hoverpilot.learning.term_checks import TermWatch
from hoverpilot.pilots.policy import Policy
from hoverpilot.study import along_the_way, estimate, keys, records, tracking
from hoverpilot.study.along_the_way import Watch
from hoverpilot.study.audit import checks
from hoverpilot.study.exam import scores
from hoverpilot.study.exam.rules import Draw
from hoverpilot.study.plans import TRIMS, TwinSimulator, Unused
from hoverpilot.study.report import comparison, pictures
from hoverpilot.study.training_plan import MAX_RUNS, TrainingPlan

if TYPE_CHECKING:
    from hoverpilot.learning.session import Session

log = logging.getLogger("hoverpilot.train")

FLIGHTS_KEPT = 10


@dataclass(frozen=True, kw_only=True)
class Train(TrainingPlan):
    WRITES: ClassVar[tuple[str, ...]] = (
        *(run_folder.METRICS, run_folder.CONFIG, run_folder.CHECKPOINT, run_folder.WEIGHTS),
        *(run_folder.FLIGHTS, run_folder.RUN, run_folder.SWEEP, run_folder.TEACHER),
    )

    def parameters_told(self) -> tuple[str, ...]:
        return TRIMS  # an untrained policy begins at the trim

    def unused(self) -> Unused:
        unused = super().unused() | {"env.boundary.margin_ratio": None}
        if self.simulator.name == "twin":
            del unused["env.conditions.ramp"]
        for key, exam in self.scorecard.items():
            if exam.name == self.exam.name:
                unused[f"scorecard.{key}"] = f"exam={exam.name} takes its place. Set the key under `exam`"
            elif exam.skip:
                unused |= {f"scorecard.{key}": "that exam is skipped", f"scorecard.{key}.skip": None}
        if self.seeds != "auto":
            unused["max_runs"] = "only seeds=auto adds runs"
        if not self.schedule.exams:
            unused["schedule.exam_episodes"] = "schedule.exams is 0"
        return unused

    def check(self) -> None:
        self.check_learning(in_twin=self.simulator.name == "twin")
        family = self.aircraft.family
        reverses_controls = family and (family.reversed or family.reversed_throttle)
        if reverses_controls and self.simulator.name == "twin" and not (self.student or self.resume):
            raise ConfigError(
                f"aircraft={self.aircraft.name} reverses controls at random, which a policy with no memory "
                "cannot learn. Use recipe=generalist, or add aircraft.family.reversed=0 "
                "aircraft.family.reversed_throttle=0."
            )
        if self.resume and not (self.resume / run_folder.SWEEP).is_file():
            resuming.require_same_run(self)

    def check_learning(self, *, in_twin: bool) -> None:
        observation = self.task.env.observation
        if self.steps != self.algo.steps and "algo.steps" in map(key_of, self.overrides):
            raise ConfigError("algo.steps would have no effect, as steps= replaces it.")
        if not in_twin and self.algo.envs != 1:
            raise ConfigError(f"algo.envs: the Link has one aircraft, not {self.algo.envs}. Set it to 1.")
        if not in_twin and self.listed_exams:
            raise ConfigError(
                "scorecard: its exams are flown only after training in the twin. Set it to none."
            )
        if self.init and not self.resume:
            advice = "Leave the override out, or give init=null."
            policies.require_trained_in(policies.folder(self.init) or Path(self.init), self.task.env, advice)
        if self.body_axes and not observation.begins_classic:
            raise ConfigError("body_axes needs env/observation=classic, unchanged.")
        sticks = [feature for feature in observation.features if feature.is_recent_actions]
        sees_plain_sticks = len(sticks) == 1 and sticks[0].scale == 1 and not sticks[0].compress
        can_teach = in_twin and self.algo.learner == "stable_baselines3.PPO" and not self.init
        if self.student and not (can_teach and sees_plain_sticks and len(self.env.controls) == len(CONTROLS)):
            raise ConfigError(
                "student: its teacher is PPO in the twin, with no init=, all four controls, and "
                "recent_actions unscaled in its observation."
            )
        if self.env.routine.transmitter:
            raise ConfigError("A transmitter needs `fly` or `evaluate`. Train on routine=random.")
        evaluate.require_possible(self.exam, self.simulator)
        for routine in (self.env.routine, *(exam.routine for exam in self.exams)):
            if routine and routine.rolls and not observation.sees_spin:
                raise ConfigError(f"{routine.name} rolls, which needs `hoverpilot train routine=random`.")
            if routine:
                self.require_above_the_floor(routine)


def run(plan: Train) -> float:
    if plan.resume and not plan.parent_run:
        resuming.require_more(plan, "steps")
    print(estimate.of_runs([plan]))
    result = train(plan, terminal.progress)
    evaluate.show(plan.label, plan.exam, plan.simulator, result)
    print(f"The policy{'' if plan.parent_run else ' and its pictures'}: {plan.out}")
    terminal.show_links({"Reward terms": result.charts})
    return scores.cost(result.by_exam)


def train(
    plan: Train,
    progress: terminal.Progress = terminal.quietly,
    *,
    watch: Watch | None = None,
    briefly: bool = False,
) -> evaluate.Result:
    """Audit the reward, learn, take the exams, and log it all. Learning goes on from any checkpoint in `out`.

    `watch` gets the results of the exams along the way, and may raise to stop the run. `briefly` leaves out
    the warnings and the pictures. A sweep's jobs draw no pictures either, as its report has them.
    """
    report = audit(plan)
    for finding in report.findings:
        if finding.severity == "serious" and not briefly:
            log.warning("reward=%s: %s", plan.reward.name, finding.message)
    # The Link is let go before the exams, and the MLflow run stays open until they are logged.
    with contextlib.ExitStack() as until_logged:
        with contextlib.ExitStack() as while_flying:
            session = _prepare_learning(plan, while_flying, watch)  # a bad setting fails before any writing
            mlflow = until_logged.enter_context(_begin_run(plan, report))
            try:
                session.run(mlflow.log_points, progress, plan.label)
            except KeyboardInterrupt as stop:
                steps = session.learner.steps
                raise type(stop)(f"Saved at step {steps}; continue with resume={plan.out}") from None
            except WriteError as error:
                raise WriteError(f"{error} resume={plan.out} goes on from the last checkpoint.") from None
        result = _take_exams(plan, progress)
        is_alone, first = not (briefly or plan.parent_run), result.first_flight
        drawn = pictures.of_training(plan.out, first, plan.exam, plan.reward) if is_alone else []
        metrics = result.metrics | scores.with_exam_names(result.by_exam) | {"steps": session.learner.steps}
        _log_results(plan, mlflow, metrics, drawn)
    write_json(plan.out / run_folder.METRICS, metrics)  # last, as it marks the run as finished
    return replace(result, charts=mlflow.terms_url())


def train_briefly(plan: Train) -> None:
    train(plan, briefly=True)


def audit(plan: Train) -> checks.Report:
    """It calls every term, so a broken one is found before anything is written."""
    TermWatch(plan.task)
    return checks.quick(plan, plan.reward)


def rehearse(plan: Train) -> None:
    """Raise now what training in the twin would raise as it starts."""
    audit(plan)
    with contextlib.ExitStack() as stack:
        _prepare_learning(plan, stack, None)
    tracking.Tracker(plan.experiment)


def _prepare_learning(plan: Train, stack: contextlib.ExitStack, watch: Watch | None) -> "Session":
    from hoverpilot.learning.session import Session  # PyTorch's 1.3 s would delay the word of a mistyped key

    link, over_link = None, None
    if not isinstance(plan.simulator, TwinSimulator):
        opened = factory.open_link(plan.simulator, plan.seed, plan.env.conditions)
        client, physics = stack.enter_context(opened)
        env = RealFlightEnv(plan.task, lambda: client)
        over_link = client, physics or plan.aircraft.parameters
        link = stack.enter_context(RecordFlights(env, plan.out / "training_flights"))
    session = Session(plan.task, plan.algo, plan.seed, link, plan.student, plan.body_axes)
    if plan.init:
        session.learner.skip_random_warm_up()
    if plan.init and not (plan.out / run_folder.CHECKPOINT).exists():
        start = Policy.load(folder := policies.folder(plan.init) or Path(plan.init))
        if plan.policy_sha256 not in (None, run_folder.fingerprint(folder)):
            raise ConfigError(f"init={plan.init} holds other weights than it did when this study began.")
        session.start_from(start)

    examine = partial(along_the_way.examine, plan, over_link, watch)
    can_wait = not (link or watch or plan.schedule.keep == "best")
    session.schedule(plan.out, plan.budgets, plan.schedule, examine, can_wait)
    return session


def _begin_run(plan: Train, report: checks.Report) -> "tracking.Run":
    tags = {"command": "train", "design": plan.design, "algo": plan.algo.name, "seed": plan.seed}
    digest = keys.digest(keys.training(plan.to_tree(), plan.sources))  # which an edit changes
    name = f"{plan.label} #{digest}"
    mlflow = tracking.Tracker(plan.experiment).run_of(plan.out, name, tags, plan.parent_run)
    run_folder.unfinish(plan.out)
    plan.save()
    if not (plan.out / run_folder.CHECKPOINT).exists():  # or it keeps the sources that it began with
        plan.save_sources()
    write_json(plan.out / run_folder.AUDIT, plain(report))
    mlflow.log_config(plan.to_tree())
    mlflow.log_files([plan.out / run_folder.CONFIG, plan.out / run_folder.AUDIT])
    mlflow.log_folder(plan.out / run_folder.SOURCE)
    if not mlflow.has_metrics():  # a copy of a run begins a new one, with the curves so far
        mlflow.log_points(read_points(plan.out))
    return mlflow


def _take_exams(plan: Train, progress: terminal.Progress) -> evaluate.Result:
    """The draws are the same for every seed and design, so that scores differ only by the policy."""
    policy, draw = Policy.load(plan.out), Draw[plan.draws.upper()]
    result = evaluate.take_exams(policy, plan, plan.exams, plan.episodes, draw.rng, progress, FLIGHTS_KEPT)
    return replace(result, by_exam=along_the_way.with_scorecard(plan, result.by_exam))


def _log_results(plan: Train, mlflow: "tracking.Run", metrics: scores.Metrics, drawn: list[Path]) -> None:
    out, steps = plan.out, int(metrics["steps"] or 0)
    # This record goes with the policy into MLflow.
    weights = run_folder.fingerprint(out)
    run_folder.update_record(out, design=records.design_of(out), policy_sha256=weights, steps=steps)
    mlflow.keep_for_weights(run_folder.fingerprint(out))
    for exam, its_metrics in scores.by_exam(metrics).items():
        mlflow.log_scores(f"{plan.simulator.name}/{exam}", its_metrics, steps)
    policy = run_folder.DESCRIPTION, run_folder.WEIGHTS, run_folder.CONFIG
    mlflow.log_files([out / name for name in policy], "policy")
    tracking.log_model(mlflow, out)
    mlflow.log_files([*drawn, out / run_folder.EPISODES])
    mlflow.log_json(run_folder.METRICS, metrics)


def next_command(plan: Train) -> list[str]:
    if plan.simulator.name != "twin":
        return ["fly", f"policy={plan.out}", *terminal.simulator_overrides(plan)]
    fitted = bool(plan.aircraft.uncertainty)
    return ["evaluate", f"policy={plan.out}", f"simulator={'realflight' if fitted else 'emulator'}"]


def sweep(asked: list[Train], launcher: engine.Launcher) -> list[Train]:
    """Its runs go under one MLflow run, and it ends with their ranking. Returns them, each in its folder."""
    first, out, plans = asked[0], launcher.out, asked
    varied = set(keys.differing([plan.to_tree() for plan in asked])) - {"overrides"}
    if varied & {"seeds", "max_runs"} or (first.seeds and "seed" in varied):
        raise ConfigError("seeds= counts up from one seed=, and is the same for the whole sweep.")
    if first.resume and varied - {"seed"}:
        raise ConfigError("With resume=, only seed= can take several values.")
    if first.resume:
        plans = resuming.runs_of_sweep(first)
    plans = [replace(plan, seeds=None, max_runs=MAX_RUNS) for plan in plans]
    folder, advice = rounds.numbered(out, plans), f"Continue with resume={out}"
    if first.resume and "seed" in map(key_of, first.overrides):
        plans = rounds.with_seeds(plans, [plan.seed for plan in asked], folder)
    plans = rounds.first_round(first, plans, folder, launcher.width)
    if first.seeds == "auto":
        advice += f" seeds=auto max_runs={first.max_runs}"
    with grouped(plans, out, "sweep", launcher.width) as (plans, mlflow):
        try:
            train_all = partial(engine.run, work=run, launcher=launcher, advice=advice)
            plans = rounds.until_settled(first, plans, folder, train_all, lambda _: comparison.load(out))
        except JobsFailed:
            compare.rank_sweep(out, mlflow)
            raise
        compare.rank_sweep(out, mlflow)
    return plans


@contextlib.contextmanager
def grouped(
    plans: Sequence[Train], out: Path, command: str, at_once: int = 1
) -> Iterator[tuple[list[Train], "tracking.Run"]]:
    """Says what is to train, and yields the plans under one MLflow run."""
    print(estimate.of_runs([plan for plan in plans if not engine.is_done(plan)], at_once))
    with tracking.Tracker(plans[0].experiment).group(out, command) as mlflow:
        yield [replace(plan, parent_run=mlflow.id) for plan in plans], mlflow


COMMAND = cli.Command(Train, run, next_command, sweep)

if __name__ == "__main__":
    cli.main("train")

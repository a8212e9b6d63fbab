"""Examine a trained policy, or any other pilot.

  hoverpilot evaluate policy=DIR                       100 calm episodes in the twin
  hoverpilot evaluate policy=DIR simulator=realflight  10 over the Link
  hoverpilot evaluate policy=pid exam=recovery simulator=emulator simulator.physics=jsbsim
  hoverpilot evaluate policy=generalist aircraft=any
  hoverpilot evaluate runs=SWEEP exam=mine             every run of a sweep, and then its report again

policy= also takes runs:/ID, models:/NAME/VERSION, human, and module:function for a pilot of your own.
Also: episodes= seed= aircraft= aircraft_file=
The scores go to metrics.json and onto the policy's MLflow run.
"""

import functools
import itertools
from collections.abc import Callable, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import numpy as np

from hoverpilot import cli, compare, config, engine, factory
from hoverpilot.cli import terminal
from hoverpilot.common import limits, run_folder
from hoverpilot.common.background import Background
from hoverpilot.common.files import write_json
from hoverpilot.common.marks import NO_KEY
from hoverpilot.common.validation import IF_SET, Port, Positive, Tree, is_under, plain
from hoverpilot.config import policies
from hoverpilot.config.overrides import key_of
from hoverpilot.config.pilots import Piloted
from hoverpilot.errors import ConfigError
from hoverpilot.flight.flight import Flight
from hoverpilot.flight.logs import FlightWriter
from hoverpilot.physics.conditions import Disturbance
from hoverpilot.pilots import Pilot
from hoverpilot.study import keys, records, tracking
from hoverpilot.study.exam import scores
from hoverpilot.study.exam.episodes import write_episodes
from hoverpilot.study.exam.flights import LinkExam, fly_exams
from hoverpilot.study.exam.rules import Draw, Exam
from hoverpilot.study.plans import Flying, Simulator, TwinSimulator, Unused
from hoverpilot.study.report import pictures
from hoverpilot.study.report.comparison import MARGIN
from hoverpilot.view.live import LiveView

FAILURES_KEPT = 3
EVALUATIONS = "evaluations"


@dataclass(frozen=True, kw_only=True)
class Evaluate(Piloted):
    WRITES = (run_folder.METRICS, run_folder.FLIGHTS, run_folder.CONFIG)
    exam: Exam
    episodes: limits.Episodes
    experiment: Annotated[str, NO_KEY]
    runs: Annotated[Path | None, IF_SET] = None
    rank_by: Annotated[str | None, NO_KEY] = None
    baseline: Annotated[str | None, NO_KEY] = None
    margin: Annotated[Positive, NO_KEY] = MARGIN
    view: Annotated[bool, IF_SET, NO_KEY] = False
    view_port: Annotated[Port, NO_KEY] = 8080

    @property
    def launches(self) -> bool:
        return bool(self.runs)

    @property
    def label(self) -> str:
        return f"{self.policy} in {self.flown_exam.name}"

    @property
    def flown_exam(self) -> Exam:
        return self.exam if self.env.routine.holds else self.exam.on_routine(self.flown_routine())

    def unused(self) -> Unused:
        unused = super().unused()
        unused.pop("env.conditions.disturbance", None)
        if self.view:
            unused["simulator.speed"] = None
        else:
            unused["view_port"] = "view= is false"
        if not self.runs:
            unused |= dict.fromkeys(("rank_by", "baseline", "margin"), "only runs= ends with a ranking")
        if self.env.routine.transmitter:  # a steered target keeps out of the margin
            unused["exam.boundary.margin_ratio"] = None
        parts = ("boundary", "target", "conditions", "episode_s", "terminations", "readiness.open_air_m")
        reason = "an exam has its own boundary, target, conditions and length. Set those under `exam`"
        return unused | {f"env.{part}": reason for part in parts}

    def check(self) -> None:
        if self.runs and "policy" in map(key_of, self.overrides):
            raise ConfigError("policy= and runs= both choose what to examine. Leave one out.")
        super().check()
        if self.is_pilot(policies.COACH):
            raise ConfigError("policy=coach is for `hoverpilot fly`. policy=human examines you without it.")
        if self.view and not self.needs_a_radio:
            raise ConfigError(
                "view=true is for policy=human simulator=emulator. `hoverpilot fly` shows any pilot."
            )
        if self.view:
            self.require_that_it_can_wait()
        require_possible(self.exam, self.simulator)
        if self.exam.routine and not self.env.routine.holds:
            raise ConfigError(f"exam={self.exam.name} has a routine of its own. Leave out routine=.")
        if routine := self.flown_exam.routine:
            self.require_flyable(routine)


@dataclass(frozen=True)
class Result:
    by_exam: dict[str, scores.Metrics]
    first_flight: Flight
    charts: str = ""  # where MLflow's UI shows the run

    @property
    def metrics(self) -> scores.Metrics:
        """Of the first exam."""
        return next(iter(self.by_exam.values()))


def run(plan: Evaluate, launcher: engine.Launcher | None = None) -> float | None:
    if launcher is None:
        return examine(plan)
    _examine_runs(plan, launcher)
    return None


def _examine_runs(plan: Evaluate, launcher: engine.Launcher) -> None:
    """The same exam for every finished run in a folder, and then their ranking again."""
    assert plan.runs
    runs, out = plan.runs.resolve(), launcher.out
    if not launcher.config.out:
        numbered = (runs / EVALUATIONS / f"{plan.flown_exam.name}-{n}" for n in itertools.count(1))
        out = next(folder for folder in numbered if not folder.exists())
    shared = [one for one in plan.overrides if key_of(one) not in ("runs", "rank_by", "baseline", "margin")]
    plans = [  # each policy brings its own observation and aircraft
        replace(config.load(Evaluate, launcher.composer, [*shared, f"policy={run}"]), out=out / str(number))
        for number, run in enumerate(records.finished_runs(runs))
    ]
    engine.run(plans, examine, launcher.into(out))
    inside = out.is_relative_to(runs)
    report = runs if inside and (runs / run_folder.SWEEP).is_file() else out
    compare.run(plan.stage(compare.Compare, out=report, within=() if inside else (runs, out)))


def examine(plan: Evaluate) -> float:
    exam, pilot, tracker = plan.flown_exam, plan.make_pilot(), tracking.Tracker(plan.experiment)
    terminal.announce(plan.simulator, plan.episodes * exam.duration_s, plan.episodes)
    rngs = functools.partial(Draw.EXAM.rng, plan.seed)
    view = plan.open_view(exam.set_up(plan.task).reward, plan.view_port) if plan.view else nullcontext()
    with view as live:
        result = take_exams(pilot, plan, [exam], plan.episodes, rngs, terminal.progress, live=live)

    flown, trained = plan.to_tree() | {"exam": plain(exam)}, plan.policy_folder
    plan.save()
    plan.save_sources()
    record = {
        "policy_sha256": trained and run_folder.fingerprint(trained),
        "where": keys.place(flown),
        "pilot": policies.label(plan.policy),
        "sitting": keys.exam(flown),
    }
    write_json(plan.out / run_folder.EXAM, record)
    picture = pictures.of_flight(plan.out, result.first_flight, exam)
    _log(plan, flown, result.metrics, picture, tracker)
    write_json(plan.out / run_folder.METRICS, result.metrics)

    show(plan.policy, exam, plan.simulator, result)
    print(f"The flights, metrics.json and flight.png are in {plan.out}.")
    return scores.cost(result.by_exam)


def take_exams(
    pilot: Pilot,
    plan: Flying,
    exams: Sequence[Exam],
    episodes: int,
    rngs: Callable[[], np.random.Generator],
    progress: terminal.Progress,
    keep: int | None = None,
    live: LiveView | None = None,
) -> Result:
    """Writes episodes.csv and the flights of the first exam.

    With `keep`, it writes only so many of those, and a few failed flights of every exam.
    """
    marks: dict[str, list[scores.Score]] = {exam.name: [] for exam in exams}
    writer, link = FlightWriter(plan.out / run_folder.FLIGHTS), None
    with ExitStack() as stack:
        update = stack.enter_context(progress("exams", len(exams) * episodes))
        background = stack.enter_context(Background())
        if isinstance(plan.simulator, TwinSimulator):
            flown = fly_exams(pilot, plan.task, exams, episodes, rngs)
        else:
            (only,) = exams
            seed, radio = int(rngs().integers(2**32)), live.radio if live else None
            opened = factory.open_link(plan.simulator, seed, only.conditions, radio)
            client, physics = stack.enter_context(opened)
            link = LinkExam(pilot, only, physics or plan.aircraft.parameters, live.show if live else None)
            flown = link.fly(plan.task, client, episodes)
        for done, (exam, unnamed) in enumerate(flown, start=1):
            flight = exam.stamped(unnamed)
            so_far = marks[exam.name]
            so_far.append(scores.score(flight, exam))
            if done == 1:
                first_flight = flight
            if exam is exams[0] and len(so_far) <= (keep or episodes):
                background.do(functools.partial(writer.write, flight))
            if keep and so_far[-1].failed_on and sum(not one.succeeded for one in so_far) <= FAILURES_KEPT:
                failures = FlightWriter(plan.out / run_folder.FAILURES / exam.name, len(so_far) - 1)
                background.do(functools.partial(failures.write, flight))
            if link is None:  # or the twin would outrun the disk, and fill the memory
                background.close()
            update(done)
    write_episodes(plan.out, [(exam, marks[exam.name]) for exam in exams])
    by_exam = {exam.name: scores.metrics_of(marks[exam.name], exam) for exam in exams}
    if link:
        by_exam[exams[0].name]["interrupted_episodes"] = link.interrupted
    return Result(by_exam, first_flight)


def require_possible(exam: Exam, simulator: Simulator) -> None:
    if exam.ladder and simulator.name != "twin":
        raise ConfigError(f"exam={exam.name} has a ladder, which only simulator=twin can fly.")
    if simulator.name == "realflight" and exam.conditions.catch:
        raise ConfigError(f"exam={exam.name} throws the aircraft, as only the twin and the emulator can.")
    if simulator.name == "realflight" and exam.conditions.disturbance != Disturbance():
        raise ConfigError(
            f"exam={exam.name} sets the wind or the delay, as only the twin and the emulator can."
        )


def _log(
    plan: Evaluate, flown: Tree, metrics: scores.Metrics, picture: Path, tracker: "tracking.Tracker"
) -> None:
    """Onto the run that trained these weights, or else as a run of its own."""
    trained, where = plan.policy_folder, keys.place(flown)
    with ExitStack() as stack:
        mlflow = tracker.find_run(run_folder.mlflow_run_id(trained)) if trained else None
        if trained and mlflow and mlflow.holds_weights(run_folder.fingerprint(trained)):
            where, steps = _free_place(mlflow, flown, trained), run_folder.steps_trained(trained)
        else:
            name, steps = f"{policies.label(plan.policy)}-{where.replace('/', '-')}", 0
            mlflow = stack.enter_context(tracker.start_run(name, {"command": "evaluate"}))
            mlflow.log_config(flown)
        mlflow.log_scores(where, metrics, steps)
        mlflow.log_files([picture, plan.out / run_folder.EPISODES], where)
        mlflow.log_json(f"{where}/{run_folder.METRICS}", metrics)


def _free_place(mlflow: "tracking.Run", flown: Tree, trained: Path) -> str:
    """Scores replace only those of the same exam on the same aircraft, and never the run's final scores."""
    where, conditions = keys.place(flown), keys.exam(flown)
    training = records.read_plan(trained) if (trained / run_folder.CONFIG).is_file() else flown
    final = keys.final_exams(training).get(where)
    draws = {"episodes": flown["episodes"], "seed": flown["seed"]}
    plain_name, named, exact = keys.places(conditions | draws if final else conditions)
    if flown["simulator"]["name"] == "twin" and flown["aircraft"] != training["aircraft"]:
        altered = flown["aircraft"]["name"] == training["aircraft"]["name"]
        return mlflow.first_free([exact] if altered else [named, exact], exact)
    if final and (final, training["episodes"], 0) != (conditions, *draws.values()):
        return mlflow.first_free([named, exact], exact)
    return mlflow.first_free([plain_name, named, exact], exact)


def show(pilot: str, exam: Exam, simulator: Simulator, result: Result) -> None:
    metrics, exams, flight = result.metrics, result.by_exam, scores.as_shown(result.first_flight, exam)
    rows = [
        (label, *(scores.show(name, one[name]) for one in exams.values()))
        for name, label in scores.LABELS.items()
    ]
    if any("limit" in one for one in exams.values()):
        rungs = [scores.show("limit", one.get("limit")) for one in exams.values()]
        rows.insert(1, ("Limit on the ladder", *rungs))
    terminal.table(f"{pilot}: {metrics['episodes']} episodes an exam, {simulator.name}", ("", *exams), rows)
    for name, one in exams.items():
        sides = [side for side in ("left", "right") if f"roll_{side}_deg_s" in one]
        if rates := [f"{one[f'roll_{side}_deg_s']:.0f}°/s {side}" for side in sides]:
            print(f" In {name} it rolled at {' and '.join(rates)}.")
        if (lost_m := one.get("height_lost_median_m")) is not None:
            print(f" In {name} it lost a median of {lost_m:.1f} m of height.")
    if interrupted := metrics.get("interrupted_episodes"):
        print(f" Cut short by a pause, an outage or a reset, and flown again: {interrupted}")
    print(f" First {exam.name} flight, {flight.duration_s:.0f} s, ending in {flight.termination_reason}:")
    for name, errors in zip(("horizontal", "height"), np.abs(scores.errors(flight)), strict=True):
        top = max(float(errors.max()), 0.25)
        print(f" {name:<10} {terminal.sparkline(errors / top)}  0 to {top:.2f} m off")
    print()


def next_command(plan: Evaluate) -> list[str] | None:
    if plan.runs or plan.view:
        return None
    aircraft = [one for one in plan.overrides if is_under(key_of(one), "aircraft", "aircraft_file", "pid")]
    return ["fly", f"policy={plan.policy}", *terminal.simulator_overrides(plan), *aircraft]


COMMAND = cli.Command(Evaluate, run, next_command)

if __name__ == "__main__":
    cli.main("evaluate")

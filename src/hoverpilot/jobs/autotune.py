"""The job of `autotune`: collects, identifies, trains and examines, one after another."""

import contextlib
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated

from hoverpilot.common import run_folder
from hoverpilot.common.files import read_json, write_yaml
from hoverpilot.common.marks import MAY_CHANGE
from hoverpilot.common.validation import Positive, Tree, parse, plain
from hoverpilot.config.yaml_files import read_yaml
from hoverpilot.errors import ConfigError, HoverPilotError
from hoverpilot.exams.rules import Exam
from hoverpilot.flight import CONTROLS
from hoverpilot.jobs import collect, examine, identify, resuming, train
from hoverpilot.jobs.train_plan import Train
from hoverpilot.physics.aircraft import Aircraft
from hoverpilot.physics.conditions import Conditions
from hoverpilot.physics.fit.fitting import FitError
from hoverpilot.physics.fit.segments import FitSettings
from hoverpilot.plans import estimate, records
from hoverpilot.plans.base import TRIMS, TwinSimulator, Unused, unused_in
from hoverpilot.reports import terminal
from hoverpilot.reports.names import listed
from hoverpilot.task.routine import Routine

FIT_S = 20
FLOWN = "flown.yaml"
TWIN = TwinSimulator("twin")
RECOVERY = "recovery"
READY, READY_TO_RECOVER = 0.8, 0.5  # success rates; no pilot can save every start of `recovery`


@dataclass(frozen=True, kw_only=True)
class Autotune(Train):
    WRITES = (*Train.WRITES, "collect", "identify", "evaluate", RECOVERY)
    seconds: Annotated[Positive, MAY_CHANGE]
    max_seconds: Positive
    collect_conditions: Conditions
    fit: FitSettings

    @classmethod
    def nulls(cls, tree: Tree) -> Tree:
        return super().nulls(tree) | {"episodes": examine.usual_episodes(tree)}

    @classmethod
    def trains_in_twin(cls, tree: Tree) -> bool:
        return True

    def unused(self) -> Unused:
        """It trains in the twin, and flies in the simulator. A key is unused only if it is so in both."""
        in_training = self.training(self.aircraft).unused()
        flying = unused_in(self.simulator, TRIMS if self.simulator.name == "realflight" else ())
        if self.simulator.name != "twin":
            in_training = {key: why for key, why in in_training.items() if key not in unused_in(TWIN)}
        for key, why in flying.items():
            if key.startswith("aircraft"):
                in_training[key] = why
            elif key.startswith("env.conditions") and "cold_room_m" not in key:
                in_training[key.replace("env.conditions", "collect_conditions")] = why
        return in_training | dict.fromkeys(
            ("seeds", "rank_by", "baseline", "margin"), "autotune trains one policy"
        )

    def check(self) -> None:
        self.check_learning(in_twin=True)
        if len(self.env.controls) < len(CONTROLS):
            raise ConfigError("env.controls: a fit needs all four. With fewer, use `train` on its own.")
        if self.seconds < self.fit.min_seconds:
            raise ConfigError(f"seconds: a fit needs at least {self.fit.min_seconds:g}.")
        if self.rerun:
            raise ConfigError("rerun= repeats a training run. Use it with `train`.")
        if self.resume:
            resuming.require_same_run(self)
            flown_s = records.read_plan(self.out, run_folder.plan_file(self.command))["seconds"]
            if run_folder.finished(self.out / "evaluate"):
                raise ConfigError(
                    f"resume={self.out} has finished. `train resume=` with more steps= trains on."
                )
            if self.seconds != flown_s and run_folder.finished(self.out / "identify"):
                raise ConfigError(f"seconds= cannot change, as the flights in {self.out} are already fitted.")

    @property
    def recovery(self) -> Exam | None:
        """The scorecard's `recovery`, which it also flies in the simulator unless that is its `exam`."""
        exam = self.listed_exams.get(RECOVERY)
        if exam is None or exam is self.exam:
            return None
        own = {key: value for key, value in plain(exam).items() if key != "skip"}
        return parse(Exam, own | {"target_offset_m": self.exam.target_offset_m})

    def training(self, aircraft: Aircraft) -> Train:
        episodes = self.episodes if self.simulator.name == "twin" else examine.TWIN_EPISODES
        resume = self.resume if (self.out / run_folder.CONFIG).exists() else None
        in_twin = replace(self, simulator=TWIN, exam=replace(self.exam, target_offset_m=None))
        return in_twin.stage(Train, episodes=episodes, aircraft=aircraft, resume=resume)


def run(plan: Autotune) -> float:
    """Runs each stage that has not finished, and returns 100 less the score."""
    flown = plan.aircraft.member(plan.seed)  # one aircraft, even of a family
    fit, exam = plan.out / "identify", plan.out / "evaluate"
    if not plan.resume:
        train.rehearse(plan.training(flown))  # before any flying
        print(estimate.of_runs([plan.training(flown)]))
        flying_s = plan.seconds + plan.episodes * plan.exam.duration_s * (2 if plan.recovery else 1)
        episodes = flying_s / plan.exam.duration_s
        working_s = FIT_S + estimate.seconds(plan.training(flown))
        terminal.announce(plan.simulator, flying_s + working_s, episodes, "The whole trip")
        plan.save_sources()
    plan.save()
    if plan.simulator.name == "emulator" and not plan.simulator.has_custom_physics:
        write_yaml(plan.out / FLOWN, plain(plan.simulator.twin_airframe or plan.simulator.jsbsim_airframe))
    elif plan.simulator.name == "twin":
        write_yaml(plan.out / FLOWN, plain(flown))
    began = time.monotonic()

    if not run_folder.finished(fit):
        _collect_and_fit(plan, flown)
    if not run_folder.finished(plan.out) or records.read_plan(plan.out)["steps"] != plan.steps:
        with _stage(plan, "train"):
            file = fit / run_folder.AIRCRAFT
            train.run(replace(plan.training(parse(Aircraft, read_yaml(file), file)), aircraft_file=file))
        print(f"The policy was trained after {time.monotonic() - began:.0f} s.")
    with _stage(plan, "evaluate"):  # on the aircraft that was flown, and never on the fit
        env = replace(plan.task.env, routine=Routine())
        stage = plan.stage(examine.Evaluate, out=exam, policy=str(plan.out), env=env, aircraft=flown)
        if plan.recovery and not run_folder.finished(plan.out / RECOVERY):
            examine.run(replace(stage, out=plan.out / RECOVERY, exam=plan.recovery))
        run_folder.unfinish(exam)
        cost = examine.run(stage)
    print(_verdict(plan))
    return cost


def shortcomings(plan: Autotune) -> list[str]:
    """Says which exams the finished policy passes too seldom to be trusted."""
    there = "on the aircraft that it flew"
    exams = [(plan.out, plan.exam.name, "in its own twin"), (plan.out / "evaluate", plan.exam.name, there)]
    if plan.recovery:
        exams.append((plan.out / RECOVERY, RECOVERY, there))
    said = []
    for folder, name, where in exams:
        rate = read_json(folder / run_folder.METRICS)["success_rate"]
        if rate < (READY_TO_RECOVER if name == RECOVERY else READY):
            said.append(f"{rate:.0%} of `{name}` {where}")
    return said


def _verdict(plan: Autotune) -> str:
    if not (lacking := shortcomings(plan)):
        return "The policy is ready to fly."
    longer = plan.to_resume(f"steps={4 * plan.steps}", command="train")
    return (
        f"The policy is not ready: it passes only {listed(lacking)}. `{longer}` trains it for longer. "
        f"If it fails only on the aircraft, the fit may be poor: run autotune again with "
        f"seconds={2 * plan.seconds:g}. Meanwhile, `hoverpilot fly` flies the generalist."
    )


def _collect_and_fit(plan: Autotune, flown: Aircraft) -> None:
    """Collects and fits, and flies for longer until the fit is sound."""
    flights, fit, seconds = plan.out / "collect", plan.out / "identify", plan.seconds
    env = replace(plan.env, routine=Routine(), conditions=plan.collect_conditions)
    env = replace(env, boundary=plan.exam.boundary)  # the trainer's own edge, where training's may be wider
    while True:
        with _stage(plan, "collect"):
            collect.run(plan.stage(collect.Collect, out=flights, env=env, aircraft=flown, seconds=seconds))
        with _stage(plan, "identify"):
            try:
                identify.run(plan.stage(identify.Identify, out=fit, flights=flights, aircraft=flown))
                return
            except FitError as error:
                if seconds >= plan.max_seconds:
                    raise
                seconds = min(2 * seconds, plan.max_seconds)
                print(f"{str(error).partition(' Record more')[0]} Flying on, to {seconds:g} s in all.")


@contextlib.contextmanager
def _stage(plan: Autotune, name: str) -> Iterator[None]:
    """Adds to an error or a stop the command that goes on from this stage."""
    longer_s = 2 * max(plan.seconds, plan.max_seconds)
    more = f", and seconds={longer_s:g} with it flies more first" if name == "identify" else ""
    again = plan.to_resume()
    advice = f"autotune stopped in `{name}`, and has kept its work. `{again}` goes on from there{more}."
    try:
        yield
    except (HoverPilotError, OSError) as error:
        raise HoverPilotError(f"{error}\n{advice}") from error
    except KeyboardInterrupt as stop:
        raise type(stop)(advice) from None

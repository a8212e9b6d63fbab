"""From an unknown aircraft to an examined policy: collect, identify, train and evaluate.

  hoverpilot autotune simulator=realflight out=my-plane
  hoverpilot autotune simulator=emulator simulator.physics=jsbsim simulator.airframe=giant
  hoverpilot autotune resume=my-plane      go on from the last finished stage

It flies for seconds=, trains in a twin fitted to that flight, and is examined where it flew.
Afterwards out= is a policy: `hoverpilot fly policy=my-plane`. Also: reward= algo= seed= steps= episodes=
"""

import contextlib
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from hoverpilot import cli, collect, engine, evaluate, identify, train
from hoverpilot.cli import terminal
from hoverpilot.common import run_folder
from hoverpilot.common.files import write_yaml
from hoverpilot.common.marks import MAY_CHANGE
from hoverpilot.common.validation import Positive, parse, plain
from hoverpilot.config import resuming
from hoverpilot.config.overrides import key_of
from hoverpilot.config.yaml_files import read_yaml
from hoverpilot.errors import ConfigError, HoverPilotError
from hoverpilot.flight import CONTROLS
from hoverpilot.flight.logs import load_flights
from hoverpilot.physics.aircraft import Aircraft
from hoverpilot.physics.conditions import Conditions
from hoverpilot.physics.fit.fitting import FitError
from hoverpilot.physics.fit.segments import FitSettings
from hoverpilot.study import estimate, records
from hoverpilot.study.plans import TRIMS, TwinSimulator, Unused, unused_in
from hoverpilot.task.routine import Routine

FIT_S = 20
FLOWN = "flown.yaml"
TWIN, TWIN_EPISODES = TwinSimulator("twin"), 100


@dataclass(frozen=True, kw_only=True)
class Autotune(train.Train):
    WRITES = (*train.Train.WRITES, "collect", "identify", "evaluate")
    fits_first: Literal[True] = True
    seconds: Annotated[Positive, MAY_CHANGE]
    max_seconds: Positive
    collect_conditions: Conditions
    fit: FitSettings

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
        return in_training | {"seeds": "autotune trains one policy"}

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

    def training(self, aircraft: Aircraft) -> train.Train:
        episodes = self.episodes if self.simulator.name == "twin" else TWIN_EPISODES
        resume = self.resume if (self.out / run_folder.CONFIG).exists() else None
        return self.stage(train.Train, simulator=TWIN, episodes=episodes, aircraft=aircraft, resume=resume)


def run(plan: Autotune) -> float:
    """Each stage is a command of its own, and is skipped if it has finished."""
    flown = plan.aircraft.member(plan.seed)  # one aircraft, even of a family
    fit, exam = plan.out / "identify", plan.out / "evaluate"
    if not plan.resume:
        train.rehearse(plan.training(flown))  # before any flying
        print(estimate.of_runs([plan.training(flown)]))
        flying_s = plan.seconds + plan.episodes * plan.exam.duration_s
        episodes = flying_s / plan.exam.duration_s
        working_s = FIT_S + estimate.seconds(plan.training(flown))
        terminal.announce(plan.simulator, flying_s + working_s, episodes, "The whole trip")
        plan.save_sources()
    plan.save()
    if plan.simulator.name == "emulator":
        write_yaml(plan.out / FLOWN, plain(plan.simulator.twin_airframe or plan.simulator.jsbsim_airframe))
    elif plan.simulator.name == "twin":
        write_yaml(plan.out / FLOWN, plain(flown))
    began = time.monotonic()

    if not run_folder.finished(fit):
        _collect_and_fit(plan, flown)
    if not engine.is_done(plan.training(flown)):
        with _stage(plan, "train"):
            file = fit / run_folder.AIRCRAFT
            train.run(replace(plan.training(parse(Aircraft, read_yaml(file), file)), aircraft_file=file))
        print(f"The policy was ready after {time.monotonic() - began:.0f} s.")
    with _stage(plan, "evaluate"):  # on the aircraft that was flown, and never on the fit
        run_folder.unfinish(exam)
        env = replace(plan.task.env, routine=Routine())
        stage = plan.stage(evaluate.Evaluate, out=exam, policy=str(plan.out), env=env, aircraft=flown)
        return evaluate.examine(stage)


def _collect_and_fit(plan: Autotune, flown: Aircraft) -> None:
    """It flies on until the fit is sound."""
    flights, fit, seconds = plan.out / "collect", plan.out / "identify", plan.seconds
    while True:
        with _stage(plan, "collect"):
            _collect_the_rest(plan.stage(collect.Collect, out=flights, aircraft=flown, seconds=seconds), plan)
        with _stage(plan, "identify"):
            try:
                identify.run(plan.stage(identify.Identify, out=fit, flights=flights, aircraft=flown))
                return
            except FitError as error:
                if seconds >= plan.max_seconds:
                    raise
                seconds = min(2 * seconds, plan.max_seconds)
                print(f"{str(error).partition(' Record more')[0]} Flying on, to {seconds:g} s in all.")


def _collect_the_rest(stage: collect.Collect, plan: Autotune) -> None:
    kept = load_flights(stage.out) if any(stage.out.rglob("*.parquet")) else []
    env = replace(plan.env, routine=Routine(), conditions=plan.collect_conditions)
    env = replace(env, boundary=plan.exam.boundary)  # the trainer's own edge, where training's may be wider
    seed = plan.seed + len(kept)  # or it would fly the same flights again
    if (seconds := stage.seconds - sum(flight.duration_s for flight in kept)) >= 0.1:
        collect.run(replace(stage, env=env, seconds=seconds, seed=seed))


@contextlib.contextmanager
def _stage(plan: Autotune, name: str) -> Iterator[None]:
    """An error or a stop says how to go on."""
    longer_s = 2 * max(plan.seconds, plan.max_seconds)
    more = f", and seconds={longer_s:g} with it flies more first" if name == "identify" else ""
    again = terminal.command_line("autotune", f"resume={plan.out}")
    advice = f"autotune stopped in `{name}`, and has kept its work. `{again}` goes on from there{more}."
    try:
        yield
    except (HoverPilotError, OSError) as error:
        raise HoverPilotError(f"{error}\n{advice}") from error
    except KeyboardInterrupt as stop:
        raise type(stop)(advice) from None


def next_command(plan: Autotune) -> list[str]:
    """The policy brings its fit, so the aircraft that was flown is named again."""
    words = [word for word in terminal.simulator_overrides(plan) if key_of(word) != "simulator.airframe"]
    if plan.simulator.name == "twin":
        words.append(f"aircraft_file={plan.out / FLOWN}")
    elif plan.simulator.name == "emulator":
        words.append(f"simulator.airframe={plan.out / FLOWN}")
    return ["fly", f"policy={plan.out}", *words]


COMMAND = cli.Command(Autotune, run, next_command)

if __name__ == "__main__":
    cli.main("autotune")

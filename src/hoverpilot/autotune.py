"""From an unknown aircraft to an examined policy: collect, identify, train and evaluate.

  hoverpilot autotune simulator=realflight out=my-plane
  hoverpilot autotune simulator=emulator simulator.physics=jsbsim simulator.airframe=giant

It flies for seconds=, trains in a twin fitted to that flight, and is examined where it flew.
Afterwards out= is a policy: `hoverpilot fly policy=my-plane`. Also: reward= algo= seed= steps= episodes=
"""

import time
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypeVar

from hoverpilot import cli, collect, config, evaluate, identify, schema, terminal, train
from hoverpilot.errors import ConfigError
from hoverpilot.flight import CONTROLS
from hoverpilot.physics.aircraft import Aircraft
from hoverpilot.values import parse

Config = schema.Autotune
WRITES = (*train.WRITES, "collect", "identify", "evaluate")
FIT_AND_TRAIN_S = 120
T = TypeVar("T")


def check(settings: Config) -> Config:
    if settings.init or settings.resume:
        raise ConfigError("init= and resume= belong to `train`, which also continues an autotune's training.")
    if len(settings.env.controls) < len(CONTROLS):
        raise ConfigError("env.controls: a fit needs all four. With fewer, use `train` on its own.")
    if settings.seconds < (least := _identify(Path()).fit.min_seconds):
        raise ConfigError(f"seconds: a fit needs at least {least:g}.")
    return settings


def run(settings: Config, out: Path) -> None:
    from hoverpilot.pilots.learner import Learner
    from hoverpilot.pilots.vec_env import TwinVecEnv
    from hoverpilot.tracking import Tracker

    # If either is going to fail, find out before flying.
    Learner(settings.algo, TwinVecEnv(settings.task, settings.algo.envs), settings.seed)
    Tracker(settings.experiment)
    flying_s = settings.seconds + settings.exam_episodes * settings.exam.duration_s
    terminal.announce(
        settings.simulator, flying_s + FIT_AND_TRAIN_S, flying_s / settings.exam.duration_s, "The whole trip"
    )
    began = time.monotonic()

    def stage(kind: type[T], **changes: Any) -> T:
        shared = {f.name: getattr(settings, f.name) for f in fields(kind) if hasattr(settings, f.name)}  # type: ignore[arg-type]
        return kind(**(shared | changes))

    usual = config.build(schema.Collect, config.Composer().tree("collect", [])).env
    boundary = settings.env.boundary if settings.was_given("env.boundary") else usual.boundary
    flown = replace(settings.env, conditions=usual.conditions, boundary=boundary)
    collect.run(stage(schema.Collect, env=flown), out / "collect")
    identify.run(_identify(out / "collect"), out / "identify")

    file = out / "identify" / identify.AIRCRAFT
    fitted = {"aircraft": parse(Aircraft, config.read_yaml(file)), "aircraft_file": file}
    train.run(stage(schema.Train, simulator=schema.TwinSimulator("twin"), episodes=None, **fitted), out)
    print(f"The policy was ready after {time.monotonic() - began:.0f} s.")
    # In the twin, too, the exam is on the aircraft that was flown, and never on the fit.
    evaluate.run(stage(schema.Evaluate, policy=str(out)), out / "evaluate")


def next_command(settings: Config, out: Path) -> list[str]:
    return ["fly", f"policy={out}", *(settings.simulator_overrides or ["simulator=emulator"])]


def _identify(flights: Path) -> schema.Identify:
    return config.build(schema.Identify, config.Composer().tree("identify", [f"flights={flights}"]))


if __name__ == "__main__":
    cli.main("autotune")

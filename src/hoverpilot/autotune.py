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

from hoverpilot import cli, collect, config, evaluate, identify, schema, train
from hoverpilot.errors import ConfigError
from hoverpilot.physics.aircraft import Aircraft
from hoverpilot.values import parse

Config = schema.Autotune
WRITES = (*train.WRITES, "collect", "identify", "evaluate")
T = TypeVar("T")


def check(settings: Config) -> Config:
    if settings.init or settings.resume:
        raise ConfigError("init= and resume= belong to `train`, which also continues an autotune's training.")
    return settings


def run(settings: Config, out: Path) -> None:
    from hoverpilot.tracking import Tracker

    Tracker(settings.experiment)  # if it is down, find out before two minutes of flying
    began = time.monotonic()

    def stage(kind: type[T], **changes: Any) -> T:
        shared = {f.name: getattr(settings, f.name) for f in fields(kind) if hasattr(settings, f.name)}  # type: ignore[arg-type]
        return kind(**(shared | changes))

    composer = config.Composer()
    from_spawn = config.build(schema.Collect, composer.tree("collect", [])).env.conditions
    collect.run(stage(schema.Collect, env=replace(settings.env, conditions=from_spawn)), out / "collect")
    fit = config.build(schema.Identify, composer.tree("identify", [f"flights={out / 'collect'}"]))
    identify.run(fit, out / "identify")

    file = out / "identify" / identify.AIRCRAFT
    fitted = {"aircraft": parse(Aircraft, config.read_yaml(file)), "aircraft_file": file}
    train.run(stage(schema.Train, simulator=schema.TwinSimulator("twin"), episodes=None, **fitted), out)
    print(f"The policy was ready after {time.monotonic() - began:.0f} s.")
    # In the twin, too, the exam is on the aircraft that was flown, and never on the fit.
    evaluate.run(stage(schema.Evaluate, policy=str(out)), out / "evaluate")


if __name__ == "__main__":
    cli.main("autotune")

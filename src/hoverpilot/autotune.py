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
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypeVar

from hoverpilot import cli, collect, config, evaluate, identify, resuming, schema, terminal, train
from hoverpilot.errors import ConfigError, HoverPilotError
from hoverpilot.files import write_yaml
from hoverpilot.flight import CONTROLS
from hoverpilot.physics.aircraft import Aircraft
from hoverpilot.study import runs
from hoverpilot.values import parse, plain

Config = schema.Autotune
WRITES = (*train.WRITES, "collect", "identify", "evaluate")
STORED = "autotune.yaml"
FIT_AND_TRAIN_S = 120
T = TypeVar("T")


def check(settings: Config) -> Config:
    if settings.init:
        raise ConfigError("init= belongs to `train`.")
    if settings.resume:
        settings = _resumed(settings, settings.resume)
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
    write_yaml(out / STORED, plain(replace(settings, out=None, resume=None)))
    flying_s = settings.seconds + settings.exam_episodes * settings.exam.duration_s
    if not settings.resume:
        episodes = flying_s / settings.exam.duration_s
        terminal.announce(settings.simulator, flying_s + FIT_AND_TRAIN_S, episodes, "The whole trip")
    began = time.monotonic()

    if not _finished(out / "identify"):
        with _explained("collect", out):
            _collect(settings, out / "collect")
        with _explained("identify", out, f", and seconds={2 * settings.seconds:g} with it flies more first"):
            identify.run(_identify(out / "collect"), out / "identify")
    if not _finished(out):
        file = out / "identify" / identify.AIRCRAFT
        with _explained("train", out):
            fitted = {"aircraft": parse(Aircraft, config.read_yaml(file), file), "aircraft_file": file}
            twin = schema.TwinSimulator("twin")
            train.run(_stage(settings, schema.Train, simulator=twin, episodes=None, **fitted), out)
        print(f"The policy was ready after {time.monotonic() - began:.0f} s.")
    with _explained("evaluate", out):
        runs.unfinish(out / "evaluate")
        # In the twin, too, the exam is on the aircraft that was flown, and never on the fit.
        evaluate.run(_stage(settings, schema.Evaluate, policy=str(out)), out / "evaluate")


def _collect(settings: Config, folder: Path) -> None:
    """Fly whatever of `seconds` the folder does not hold yet."""
    from hoverpilot.flight.logs import load_flights

    kept = load_flights(folder) if any(folder.rglob("*.parquet")) else []
    if (seconds := settings.seconds - sum(flight.duration_s for flight in kept)) < 0.1:
        return
    usual = config.build(schema.Collect, config.Composer().tree("collect", [])).env
    boundary = settings.env.boundary if settings.was_given("env.boundary") else usual.boundary
    flown = replace(settings.env, conditions=usual.conditions, boundary=boundary)
    seed = settings.seed + len(kept)  # or it would fly the same flights again
    collect.run(_stage(settings, schema.Collect, env=flown, seconds=seconds, seed=seed), folder)


def _stage(settings: Config, kind: type[T], **changes: Any) -> T:
    shared = {f.name: getattr(settings, f.name) for f in fields(kind) if hasattr(settings, f.name)}  # type: ignore[arg-type]
    return kind(**(shared | changes))


def _finished(stage: Path) -> bool:
    return (stage / runs.METRICS).is_file()


@contextlib.contextmanager
def _explained(stage: str, out: Path, more: str = "") -> Iterator[None]:
    """Adds where it stopped, and how to go on, to the stage's own words."""
    going_on = (
        f"autotune stopped in `{stage}`, and has kept its work. "
        f"`{terminal.command_line('autotune', f'resume={out}')}` goes on from there{more}."
    )
    try:
        yield
    except (HoverPilotError, OSError) as error:
        raise HoverPilotError(f"{error}\n{going_on}") from error
    except KeyboardInterrupt as stop:
        raise type(stop)(going_on) from None


def _resumed(asked: Config, folder: Path) -> Config:
    settings = resuming.stored(asked, folder / STORED, ["seconds"])
    if _finished(folder / "evaluate"):
        raise ConfigError(f"resume={folder} has finished. `train resume=` with a larger steps= trains on.")
    if asked.was_given("seconds") and asked.seconds != settings.seconds:
        if _finished(folder / "identify"):
            raise ConfigError(f"seconds= cannot change, as the flights in {folder} are already fitted.")
        return replace(settings, seconds=asked.seconds)
    return settings


def next_command(settings: Config, out: Path) -> list[str]:
    return ["fly", f"policy={out}", *(settings.simulator_overrides or ["simulator=emulator"])]


def _identify(flights: Path) -> schema.Identify:
    return config.build(schema.Identify, config.Composer().tree("identify", [f"flights={flights}"]))


if __name__ == "__main__":
    cli.main("autotune")

"""Seats a pilot, and has it sit an exam in any simulator. The commands share this."""

from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from hoverpilot import config, factory, terminal
from hoverpilot.background import Background
from hoverpilot.envs.realflight import RealFlightEnv
from hoverpilot.errors import ConfigError
from hoverpilot.flight.flight import Flight
from hoverpilot.physics.aircraft import Aircraft
from hoverpilot.pilots import Pilot
from hoverpilot.pilots.pid import PidPilot
from hoverpilot.pilots.policy import Policy
from hoverpilot.schema import Examined, Flying, TwinSimulator
from hoverpilot.study import runs
from hoverpilot.study.exam import Draw, fly_in_twin, fly_over_link
from hoverpilot.study.scores import Metrics, summarise
from hoverpilot.values import parse

PID = "pid"
Settings = TypeVar("Settings", bound=Flying)


def pilot_named(name: str, settings: Flying) -> Pilot:
    return PidPilot(settings.aircraft.parameters, settings.pid) if name == PID else Policy.load(name)


def adopt(settings: Settings, folder: Path) -> Settings:
    """Take on a policy's observation, controls, rate and aircraft. Asking for different ones is refused."""
    env = Policy.load(folder).adapt(settings.env)
    for key in ("observation", "controls", "rate_hz"):
        own = getattr(env, key)
        if settings.was_given(f"env.{key}") and own != getattr(settings.env, key):
            raise ConfigError(
                f"The policy in {folder} was trained with env.{key} = {getattr(own, 'name', own)}, "
                "and brings that with it. Leave the override out."
            )
    aircraft = settings.aircraft
    if not settings.was_given("aircraft", "aircraft_file") and (folder / runs.CONFIG).is_file():
        stored = config.read_yaml(folder / runs.CONFIG)
        aircraft = parse(
            Aircraft, stored.get("aircraft") if isinstance(stored, dict) else None, folder / runs.CONFIG
        )
    return replace(settings, env=env, aircraft=aircraft)


def sit_exam(
    pilot: Pilot, settings: Examined, seed: int, folder: Path, keep: int | None = None
) -> tuple[Metrics, Flight]:
    """The scores and the first flight. The first `keep` flights, or all, are written to `folder`."""
    from hoverpilot.flight.logs import FlightWriter

    exam, episodes, simulator = settings.exam, settings.exam_episodes, settings.simulator
    writer, flights, extras = FlightWriter(folder), [], {}

    def land(flight: Flight) -> None:
        flights.append(flight)
        if keep is None or len(flights) <= keep:
            background.do(lambda: writer.write(flight))
        update(len(flights))

    with terminal.progress(f"{exam.name} exam", episodes) as update, Background() as background:
        if isinstance(simulator, TwinSimulator):
            for flight in fly_in_twin(pilot, settings.task, exam, episodes, Draw.EXAM.rng(seed)):
                land(flight)
        else:
            emulator_seed = int(Draw.EXAM.rng(seed).integers(2**32))
            with factory.open_link(simulator, emulator_seed, exam.conditions.disturbance) as (
                client,
                physics,
            ):
                env = RealFlightEnv(exam.set_up(settings.task), lambda: client)
                # Every pilot is released alike where the true hover throttle is known.
                flown = physics or settings.aircraft.parameters
                extras["interrupted_episodes"] = fly_over_link(
                    pilot, env, exam, episodes, flown.hover_throttle, land, flown.throttle_sign
                )
    return summarise(flights, exam) | extras, flights[0]


def where(settings: Examined) -> str:
    """Names the scores in MLflow."""
    return f"{settings.simulator.name}/{settings.exam.name}"

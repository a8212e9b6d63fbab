"""The structure of each command's config. The defaults, and what each key means, are in conf/."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Discriminator

from hoverpilot.emulator.settings import EmulatorConfig
from hoverpilot.envs.settings import EnvConfig, Task
from hoverpilot.physics.aircraft import Aircraft
from hoverpilot.physics.airframe import Airframe
from hoverpilot.physics.conditions import Disturbance
from hoverpilot.physics.segments import FitSettings
from hoverpilot.pilots.algorithm import Algorithm, Schedule
from hoverpilot.pilots.pid import Gains
from hoverpilot.study.exam import Exam
from hoverpilot.task import RewardConfig
from hoverpilot.values import Count, Port, Positive, Seed


@dataclass(frozen=True)
class TwinSimulator:
    name: Literal["twin"]


@dataclass(frozen=True)
class EmulatedSimulator(EmulatorConfig):
    name: Literal["emulator"]
    timeout_s: Positive
    # What `airframe` names, as read when the config was composed.
    twin_airframe: Aircraft | None = None
    jsbsim_airframe: Airframe | None = None


@dataclass(frozen=True)
class RealFlightSimulator:
    name: Literal["realflight"]
    host: str
    port: Port
    timeout_s: Positive


Simulator = Annotated[TwinSimulator | EmulatedSimulator | RealFlightSimulator, Discriminator("name")]


@dataclass(frozen=True)
class Command:
    out: Path | None
    overrides: tuple[str, ...]  # as typed

    @property
    def simulator_overrides(self) -> list[str]:
        """For showing: without the quotes that we add for Hydra, where a value does not need them."""
        given = [given for given in self.overrides if key_of(given).split(".")[0] == "simulator"]
        return [re.sub(r"='([\w./-]+)'$", r"=\1", override) for override in given]

    def was_given(self, *keys: str) -> bool:
        """Whether the user set any of `keys`, or something under one."""
        return any(f"{key_of(given)}.".startswith(f"{key}.") for given in self.overrides for key in keys)


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+~").replace("/", ".")


@dataclass(frozen=True)
class Flying(Command):
    env: EnvConfig
    aircraft: Aircraft
    aircraft_file: Path | None
    pid: Gains
    seed: Seed

    @property
    def task(self) -> Task:
        return Task(
            self.env, getattr(self, "reward", None) or RewardConfig.none(self.env.boundary), self.aircraft
        )


@dataclass(frozen=True)
class Examined(Flying):
    simulator: Simulator
    exam: Exam
    episodes: Count | None
    experiment: str

    def __post_init__(self) -> None:
        if self.simulator.name == "realflight" and self.exam.conditions.disturbance != Disturbance():
            raise ValueError(
                f"exam={self.exam.name} sets the wind or the delay, which only the twin and the emulator can"
            )

    @property
    def exam_episodes(self) -> int:
        return self.episodes or (100 if self.simulator.name == "twin" else 10)


@dataclass(frozen=True)
class Train(Examined):
    reward: RewardConfig
    algo: Algorithm
    steps: Count | None
    init: Path | None
    resume: Path | None
    name: str | None
    schedule: Schedule


@dataclass(frozen=True)
class Autotune(Train):
    seconds: Positive


@dataclass(frozen=True)
class Evaluate(Examined):
    policy: str


@dataclass(frozen=True)
class Collect(Flying):
    simulator: Simulator
    seconds: Positive


@dataclass(frozen=True)
class Fly(Flying):
    simulator: Simulator
    policy: str
    seconds: Positive | None


@dataclass(frozen=True)
class Doctor(Flying):
    simulator: Simulator
    probe: bool
    listen_s: Positive
    probe_s: Positive


@dataclass(frozen=True)
class Audit(Flying):
    reward: RewardConfig
    algo: Algorithm
    exam: Exam
    flights: Path | None


@dataclass(frozen=True)
class Emulate(Command):
    simulator: EmulatedSimulator
    host: str
    port: Port
    seed: Seed


@dataclass(frozen=True)
class Identify(Command):
    flights: Path
    aircraft: Aircraft
    fit: FitSettings


@dataclass(frozen=True)
class Compare(Command):
    runs: Path
    experiment: str

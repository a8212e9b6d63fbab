"""A plan is a command's config once it is resolved: the one value that is checked, run, saved and logged.

The defaults, and what each key means, are in conf/.
"""

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, TypeVar

from pydantic import Discriminator

from hoverpilot.common import limits, run_folder
from hoverpilot.common.files import write_yaml
from hoverpilot.common.validation import Count, Port, Positive, Seed, plain
from hoverpilot.emulator.settings import EmulatorConfig
from hoverpilot.envs.settings import EnvConfig, Task
from hoverpilot.flight import CONTROLS
from hoverpilot.learning.algorithm import Algorithm, Schedule, Student
from hoverpilot.physics.aircraft import Aircraft
from hoverpilot.physics.conditions import Disturbance
from hoverpilot.physics.fit.segments import FitSettings
from hoverpilot.physics.jsbsim.airframe import Airframe
from hoverpilot.pilots.pid import Gains
from hoverpilot.study.exam.rules import Exam
from hoverpilot.study.exam.scores import SCORECARD
from hoverpilot.study.search.space import Space
from hoverpilot.task import RewardConfig

PID, HUMAN = BUILT_IN_PILOTS = "pid", "human"
P = TypeVar("P", bound="Plan")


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


def in_real_time(simulator: Simulator) -> bool:
    return simulator.clock == "realtime" if simulator.name == "emulator" else simulator.name == "realflight"


@dataclass(frozen=True)
class Plan:
    FILE: ClassVar[str]  # where in `out` it is saved
    out: Path
    overrides: tuple[str, ...]  # as typed

    def stored(self) -> dict[str, Any]:
        """Plain data, which stays true if the folder moves."""
        tree = plain(self)
        tree = {key: value for key, value in tree.items() if key not in ("parent_run", "sources")}
        return tree | dict.fromkeys(tree.keys() & {"out", "resume"})

    def save(self) -> None:
        write_yaml(self.out / self.FILE, self.stored())

    def stage(self, kind: type[P], **changes: Any) -> P:
        """The plan of another command, with every setting that the two share."""
        shared = {own.name: getattr(self, own.name) for own in fields(kind) if hasattr(self, own.name)}
        return kind(**(shared | changes))


@dataclass(frozen=True)
class Flying(Plan):
    env: EnvConfig
    aircraft: Aircraft
    aircraft_file: Path | None
    pid: Gains
    seed: Seed

    @property
    def task(self) -> Task:
        reward = getattr(self, "reward", None) or RewardConfig.none(self.env.boundary)
        return Task(self.env, reward, self.aircraft)


@dataclass(frozen=True)
class Examined(Flying):
    simulator: Simulator
    exam: Exam
    episodes: limits.Episodes
    experiment: str

    def __post_init__(self) -> None:
        if self.simulator.name == "realflight" and self.exam.conditions.disturbance != Disturbance():
            raise ValueError(
                f"exam={self.exam.name} sets the wind or the delay, which only the twin and the emulator can"
            )


@dataclass(frozen=True, kw_only=True)
class Train(Examined):
    FILE = run_folder.CONFIG
    EXTENDED_BY: ClassVar[str] = "steps"  # the key that may grow when it is resumed
    reward: RewardConfig
    algo: Algorithm
    steps: Count
    init: Path | None
    resume: Path | None
    name: str | None
    schedule: Schedule
    scorecard: dict[str, Exam] = field(default_factory=dict)  # by name, with `exam` among them
    draws: Literal["exam", "trial", "final"] = "exam"
    rerun: str | None = None
    student: Student | None = None
    body_axes: bool = False
    # These two are not stored with the rest.
    parent_run: str | None = None  # in MLflow
    sources: dict[str, str] = field(default_factory=dict)  # the text of the YAML that it was composed from

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.body_axes and not self.env.observation.is_classic:
            raise ValueError("body_axes needs env/observation=classic, unchanged")
        sticks = [one for one in self.env.observation.features if one.is_recent_actions]
        if self.student and not (
            (self.simulator.name, self.algo.learner, self.init) == ("twin", "stable_baselines3.PPO", None)
            and len(self.env.controls) == len(CONTROLS)
            and [(one.scale, one.compress) for one in sticks] == [(1, False)]
        ):
            raise ValueError(
                "student: its teacher is PPO in the twin, with no init=, all four controls, and "
                "recent_actions unscaled in its observation"
            )

    @property
    def design(self) -> str:
        return self.name or self.reward.name

    @property
    def run_name(self) -> str:
        return f"{self.design}-{self.algo.name}-seed{self.seed}"


@dataclass(frozen=True, kw_only=True)
class Autotune(Train):
    FILE, EXTENDED_BY = run_folder.AUTOTUNE, "seconds"
    seconds: Positive
    collect_env: EnvConfig
    fit: FitSettings

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.env.controls) < len(CONTROLS):
            raise ValueError("env.controls: a fit needs all four. With fewer, use `train` on its own.")
        if self.seconds < self.fit.min_seconds:
            raise ValueError(f"seconds: a fit needs at least {self.fit.min_seconds:g}.")


@dataclass(frozen=True, kw_only=True)
class Search(Train):
    FILE, EXTENDED_BY = "plan.yaml", "trials"
    search: Space
    trials: limits.Jobs
    finalists: limits.Repeats
    final_seeds: limits.Repeats
    workers: limits.Repeats | None
    rank_by: str

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.simulator.name != "twin":
            raise ValueError(
                "simulator: a search trains dozens of policies, which only the twin has time for"
            )
        if self.rank_by not in ([*self.scorecard, SCORECARD] if self.scorecard else [self.exam.name]):
            raise ValueError(f"rank_by: {self.rank_by} is not an exam that the policies take")
        self.search.dimensions(self.reward)


@dataclass(frozen=True)
class Evaluate(Examined):
    FILE = "evaluate.yaml"
    policy: str


@dataclass(frozen=True)
class Collect(Flying):
    FILE = "collect.yaml"
    simulator: Simulator
    seconds: Positive


@dataclass(frozen=True)
class Fly(Flying):
    simulator: Simulator
    policy: str
    seconds: Positive | None
    reward: RewardConfig
    view: bool
    view_port: Port

    @property
    def task(self) -> Task:
        """No term runs in the control loop."""
        return Task(self.env, RewardConfig.none(self.env.boundary), self.aircraft)


@dataclass(frozen=True)
class Export(Plan):
    policy: str


@dataclass(frozen=True)
class Replay(Plan):
    env: EnvConfig
    reward: RewardConfig
    flights: Path
    view_port: Port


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
class Emulate(Plan):
    simulator: EmulatedSimulator
    host: str
    port: Port
    seed: Seed


@dataclass(frozen=True)
class Identify(Plan):
    FILE = "identify.yaml"
    flights: Path
    aircraft: Aircraft
    fit: FitSettings


@dataclass(frozen=True)
class Compare(Plan):
    runs: Path
    experiment: str
    rank_by: str | None
    within: tuple[Path, ...] = ()  # if given, only these folders under `runs`


BY_COMMAND: dict[str, type[Plan]] = {
    kind.__name__.lower(): kind
    for kind in (
        Train,
        Evaluate,
        Collect,
        Identify,
        Autotune,
        Search,
        Audit,
        Compare,
        Fly,
        Export,
        Replay,
        Doctor,
        Emulate,
    )
}

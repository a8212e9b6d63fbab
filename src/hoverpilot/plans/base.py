"""A plan is a command's config as a checked, frozen dataclass. These are the parts that commands share.

The defaults, and what each key means, are in conf/.
"""

from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

from pydantic import Discriminator

from hoverpilot.common import run_folder, shell
from hoverpilot.common.files import write_atomic, write_yaml
from hoverpilot.common.marks import MAY_CHANGE, NO_KEY
from hoverpilot.common.validation import (
    IF_SET,
    Port,
    Positive,
    Seed,
    Tree,
    flatten,
    is_under,
    key_of,
    parse,
    plain,
    with_changes,
)
from hoverpilot.emulator.settings import EmulatorConfig
from hoverpilot.envs.settings import SPAWN_HEIGHT_M, EnvConfig, Task
from hoverpilot.errors import ConfigError
from hoverpilot.flight import CONTROLS
from hoverpilot.learning.algorithm import Algorithm
from hoverpilot.link.channels import CENTRED, Channels
from hoverpilot.physics.aircraft import Aircraft
from hoverpilot.physics.jsbsim.airframe import Airframe
from hoverpilot.task import RewardConfig
from hoverpilot.task.routine import Leg, Routine

P = TypeVar("P", bound="Plan")
# For each key that takes no effect, the reason, which covers every key under it too.
# A value of None marks an exception: a key that is used, though its parent is not.
Unused = dict[str, str | None]
NO_REWARD = "no reward is computed with that boundary"
TARGET_OFFSET_M = 1.0
TRIMS = ("hover_throttle", "throttle_sign", "aileron_trim", "elevator_trim", "rudder_trim")


@dataclass(frozen=True)
class TwinSimulator:
    name: Literal["twin"]


@dataclass(frozen=True)
class EmulatedSimulator(EmulatorConfig):
    name: Literal["emulator"]
    timeout_s: Annotated[Positive, NO_KEY]
    # What `airframe` names, as read when the config was checked.
    twin_airframe: Aircraft | None = None
    jsbsim_airframe: Airframe | None = None
    channels: Channels = CENTRED


@dataclass(frozen=True)
class RealFlightSimulator:
    name: Literal["realflight"]
    host: Annotated[str, NO_KEY, MAY_CHANGE]
    port: Annotated[Port, NO_KEY, MAY_CHANGE]
    timeout_s: Annotated[Positive, NO_KEY]
    channels: Channels = CENTRED


Simulator = Annotated[TwinSimulator | EmulatedSimulator | RealFlightSimulator, Discriminator("name")]


def in_real_time(simulator: Simulator) -> bool:
    return simulator.clock == "realtime" if simulator.name == "emulator" else simulator.name == "realflight"


@dataclass(frozen=True, kw_only=True)
class Plan:
    WRITES: ClassVar[tuple[str, ...]] = ()  # an out= folder that holds one of these is refused
    out: Annotated[Path, NO_KEY]
    overrides: Annotated[tuple[str, ...], NO_KEY, MAY_CHANGE]  # as typed
    swept: Annotated[tuple[str, ...], IF_SET, NO_KEY] = ()  # the overrides that differ within its sweep
    # In a pipeline, a digest of HoverPilot's own code, so that an edit to it has the job done again.
    package: Annotated[str | None, IF_SET, NO_KEY] = None
    # The fields below are not stored.
    sources: Annotated[dict[str, bytes], NO_KEY] = field(default_factory=dict)  # the user's files, by place
    hydra: Annotated[bytes | None, NO_KEY] = field(default=None, compare=False)  # Hydra's own config, pickled
    regime: Annotated[str | None, NO_KEY] = None
    config_dir: Annotated[str | None, NO_KEY] = None  # as typed

    @property
    def typed(self) -> set[str]:
        """The keys that its overrides set."""
        return {key_of(override) for override in self.overrides}

    @property
    def command(self) -> str:
        return type(self).__name__.lower()

    @property
    def launches(self) -> bool:
        """Whether it has jobs of its own, so that its command also gets a Launcher."""
        return False

    @property
    def label(self) -> str:
        """A name that tells this job from the others of a study."""
        return " ".join(self.overrides)

    def to_resume(self, *words: str, command: str = "") -> str:
        """The command that goes on with the work in `out`, ready to paste."""
        config_dir = ["--config-dir", self.config_dir] if self.config_dir else []
        return shell.hoverpilot(command or self.command, f"resume={self.out}", *words, *config_dir)

    def unused(self) -> Unused:
        """The keys that this plan takes no notice of. Changing one is refused."""
        return {}

    def check(self) -> None:
        """Raises what is wrong between keys, or with the files that they name."""

    def with_its_files(self) -> Self:
        """The plan, with the checksums of the policy and the flights that it names."""
        return self

    @classmethod
    def nulls(cls, tree: Tree) -> Tree:
        """The defaults that follow from other settings, by dotted key. conf/ has null for each of them."""
        settings = flatten(tree)
        is_moved = settings.get("simulator.name", "twin") != "twin" and not settings.get(
            "exam.conditions.catch"
        )
        return emulator_nulls(settings) | {"exam.target_offset_m": TARGET_OFFSET_M if is_moved else None}

    @classmethod
    def with_nulls_filled(cls, tree: Tree) -> Tree:
        if tree.get("resume"):  # whose saved config has every value that it ran with
            return tree
        null = {key for key, value in flatten(tree).items() if value is None}
        return with_changes(tree, {key: value for key, value in cls.nulls(tree).items() if key in null})

    @classmethod
    def from_tree(cls, tree: Tree) -> Self:
        """Checks plain data into a plan, in which the env holds the routine, and the reward its endings."""
        tree, env = dict(tree), tree.get("env")
        if isinstance(env, dict) and isinstance(observation := env.get("observation"), dict):
            tree["env"] = env = env | {"observation": with_features_listed(observation)}
        if isinstance(env, dict) and "routine" in tree:
            tree["env"] = env | {"routine": parse_routine(tree.pop("routine"))}
        if isinstance(env, dict) and isinstance(reward := tree.get("reward"), dict):
            if reward.keys() & {"boundary", "endings"}:
                raise ConfigError(
                    "A reward has no boundary of its own: set env.boundary or env.terminations."
                )
            if "discount" in reward and "algo" in tree:
                raise ConfigError("reward.discount is the learner's here: set algo.params.gamma.")
            checked = parse(dict[str, EnvConfig], {"env": tree["env"]})["env"]
            reward = reward | {"boundary": checked.boundary, "endings": checked.terminations}
            if "algo" in tree:
                reward["discount"] = parse(dict[str, Algorithm], {"algo": tree["algo"]})["algo"].gamma
            tree |= {"env": checked, "reward": reward}
        return parse(cls, tree)

    def to_tree(self) -> Tree:
        """The plan as it is stored: laid out as the config is, and without its own folder."""
        tree = plain(replace(self, sources={}, hydra=None))
        for key in ("sources", "hydra", "regime", "config_dir", "parent_run"):
            tree.pop(key, None)
        for key in ("boundary", "endings", "discount"):
            tree.get("reward", {}).pop(key, None)
        if "env" in tree:
            tree["routine"] = tree["env"].pop("routine")
        return tree | dict.fromkeys(tree.keys() & {"out", "resume"})

    def save(self) -> None:
        write_yaml(self.out / run_folder.plan_file(self.command), self.to_tree())

    def save_sources(self) -> None:
        for place, content in self.sources.items():
            write_atomic(self.out / run_folder.SOURCE / place, content)

    def stage(self, kind: type[P], **changes: Any) -> P:
        """The plan of another command, with every setting that the two share."""
        shared = {one.name: getattr(self, one.name) for one in fields(kind) if hasattr(self, one.name)}
        return kind(**(shared | changes))


@dataclass(frozen=True, kw_only=True)
class Gym(Plan):
    """What `gymnasium.make` composes."""

    env: EnvConfig
    reward: RewardConfig
    aircraft: Aircraft
    aircraft_file: Path | None

    @property
    def task(self) -> Task:
        return Task(self.env, self.reward, self.aircraft)


@dataclass(frozen=True, kw_only=True)
class Flying(Plan):
    """The plan of a command that flies in a simulator."""

    simulator: Simulator
    env: EnvConfig
    aircraft: Aircraft
    aircraft_file: Annotated[Path | None, NO_KEY]  # `aircraft` holds its content
    seed: Annotated[Seed, NO_KEY]
    policy_sha256: Annotated[str | None, IF_SET, NO_KEY] = None  # of the weights that policy= or init= names

    @property
    def flies(self) -> bool:
        return True

    @property
    def task(self) -> Task:
        no_reward = RewardConfig("none", {}, self.env.boundary, self.env.terminations)
        return Task(self.env, no_reward, self.aircraft)

    def parameters_told(self) -> tuple[str, ...]:
        """The parameters of `aircraft` that still matter when the simulator flies an aircraft of its own."""
        needed = self.simulator.name == "realflight" or len(self.env.controls) < len(CONTROLS)
        return TRIMS if needed else ()

    def unused(self) -> Unused:
        no_reward = dict.fromkeys(("env.boundary.margin_ratio", "exam.boundary.margin_ratio"), NO_REWARD)
        no_training = {"env.conditions.ramp": "nothing is trained in the twin"}
        return unused_in(self.simulator, self.parameters_told()) | no_reward | no_training

    def require_above_the_floor(self, routine: Routine) -> None:
        """Raises if the routine goes under the trainer's floor, which may be far above the boundary's."""
        if self.simulator.name == "realflight":
            room_m = self.env.conditions.cold_room_m
            advice = " If your trainer has more, set env.conditions.cold_room_m."
        elif self.simulator.name == "emulator" and self.simulator.quirks.floor != "low":
            room_m, advice = self.simulator.quirks.floor_clearance_m, ""
        else:
            return
        try:
            routine.require_within(self.env.boundary, self.env.home, SPAWN_HEIGHT_M - room_m)
        except ValueError as error:
            raise ConfigError(f"{error}.{advice}") from None


def emulator_nulls(settings: Tree) -> Tree:
    """The emulator's defaults that follow from other settings, given by dotted key."""
    airframe = None  # it flies aircraft=
    is_a_fit = any(key.startswith("aircraft.uncertainty.") for key in settings)
    if settings.get("simulator.physics") == "jsbsim":
        airframe = "sport"
    elif settings.get("simulator.physics") == "twin" and is_a_fit:
        airframe = "trainer"  # as examining a fit against itself would prove nothing
    by_hand = settings.get("view") and settings.get("policy") == "human"
    return {"simulator.airframe": airframe, "simulator.quirks.cold_motor": not by_hand}


def reason_unused(key: str, unused: Unused) -> str | None:
    """Why a key takes no effect, or None if it does take effect."""
    nearest = max((prefix for prefix in unused if is_under(key, prefix)), key=len, default=None)
    return unused[nearest] if nearest else None


def unused_in(simulator: Simulator, parameters_told: tuple[str, ...] = ()) -> Unused:
    """The keys of the env, the exam and the aircraft that this simulator takes no notice of."""
    if simulator.name == "twin":
        link_only = "only a flight over the Link meets the trainer's resets"
        keys = ("env.readiness", "env.boundary.near_limit_m", "exam.boundary.near_limit_m")
        moved = {"exam.target_offset_m": "the twin moves the start instead, by exam.conditions.offset_m"}
        return dict.fromkeys(keys, link_only) | moved | {"env.readiness.spawn_throttle": None}
    twin_only = "only simulator=twin can vary the start, the aircraft or the air in this way"
    unused: Unused = dict.fromkeys(("env.conditions", "exam.conditions"), twin_only)
    if simulator.name == "realflight":
        unused["env.conditions.cold_room_m"] = None
    else:
        unused |= {"env.conditions.disturbance": None, "exam.conditions.disturbance": None}
        unused["exam.conditions.catch"] = None
        if simulator.clock == "lockstep":
            unused["simulator.speed"] = "simulator.clock=lockstep runs as fast as it can, outside the view"
        if simulator.airframe is None and not simulator.has_custom_physics:
            return unused
    flown = (
        "RealFlight chooses"
        if simulator.name == "realflight"
        else "the simulator's physics or airframe chooses"
    )
    reason = f"{flown} the aircraft that flies"
    if not parameters_told:
        return unused | {"aircraft": reason, "aircraft_file": reason}
    unused |= dict.fromkeys(("aircraft.parameters", "aircraft.uncertainty", "aircraft.family"), reason)
    return unused | {f"aircraft.parameters.{name}": None for name in parameters_told}


def with_features_listed(observation: Tree) -> Tree:
    """The observation with its features as a list. A file names them, so that another file can add some."""
    if not isinstance(features := observation.get("features"), dict):
        return observation
    named = parse(dict[str, Tree | None], features, "env.observation.features")
    listed = [{"function": name} | feature for name, feature in named.items() if feature is not None]
    return observation | {"features": listed}


def parse_routine(tree: Any) -> Routine:
    """Checks a routine, with errors that name the file and the leg."""
    file = f"routine/{tree.get('name')}.yaml" if isinstance(tree, dict) else "routine"
    legs = tree.get("legs") if isinstance(tree, dict) else None
    for number, leg in enumerate(legs if isinstance(legs, list) else (), start=1):
        parse(Leg, leg, f"{file}, leg {number}")
    routine = parse(Routine, tree, file)
    if routine.holds and routine.name != "hold":
        raise ConfigError(f"{file} has no legs. conf/routine/square.yaml is an example.")
    return routine

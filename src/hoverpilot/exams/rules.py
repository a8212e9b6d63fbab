"""What an exam asks, and the random streams that keep it apart from training."""

import re
from dataclasses import asdict, dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from hoverpilot.common import limits
from hoverpilot.common.validation import IF_SET, NonNegative, Positive, parse, plain
from hoverpilot.envs.settings import SPAWN_HEIGHT_M, Task
from hoverpilot.exams.ladder import Ladder
from hoverpilot.flight.flight import Flight
from hoverpilot.physics.conditions import Conditions
from hoverpilot.physics.starts import CATCH_HEIGHT_M
from hoverpilot.task import Boundary, Term
from hoverpilot.task.routine import Routine

SETTLE_S = 4.0
OPEN_AIR_M = CATCH_HEIGHT_M / 2


class Draw(IntEnum):
    """Random streams that training's seed cannot reach, nor each other."""

    EXAM = 1
    CHECKPOINT = 2
    AUDIT = 3
    TRIAL = 4  # what a search chooses its finalists by
    FINAL = 5  # and its winner

    def rng(self, seed: int = 0) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(self,)))


@dataclass(frozen=True)
class Exam:
    name: str
    duration_s: limits.ExamSeconds
    window_s: Positive
    max_position_rms_m: Positive
    max_altitude_rms_m: Positive
    max_spin_rms_deg_s: Positive | None
    settled_position_m: Positive
    settled_altitude_m: Positive
    release_s: NonNegative
    release_tilt_deg: Positive
    boundary: Boundary
    conditions: Conditions
    routine: Routine | None = None
    max_error_rms_m: Positive | None = None  # in all three axes
    spin_settle_s: NonNegative = 0.0  # the spin is not marked for this long after its command changes
    ladder: Ladder | None = None
    target_offset_m: Annotated[Annotated[float, Ge(0), Le(2)] | None, IF_SET] = None  # over the Link
    # By term function, a limit on its mean over the window.
    at_most: Annotated[dict[str, Positive], IF_SET] = field(default_factory=dict)

    @cached_property
    def limited(self) -> dict[str, Term]:
        return {function: Term(1.0, function) for function in self.at_most}

    def __post_init__(self) -> None:
        if self.conditions.ramp:
            raise ValueError("conditions.ramp is for training. An exam can have a ladder")
        self.limited  # noqa: B018, as it refuses an unknown function
        if not re.fullmatch(r"\w[\w.-]*", self.name):  # it becomes a folder, and a key in MLflow
            raise ValueError(f"an exam's name takes only letters, digits, _, - and ., not {self.name!r}")
        if self.target_offset_m and self.conditions.catch:
            raise ValueError("a catch hovers where it comes to rest, so it has no target_offset_m")
        if self.window_s > self.duration_s:
            raise ValueError("window_s must not be longer than duration_s")
        if self.routine:
            self.routine.require_within(self.boundary, (0, 0, SPAWN_HEIGHT_M))

    def on_routine(self, routine: Routine) -> "Exam":
        """Its limits, applied to a routine after that routine's first seconds."""
        duration_s = max(self.duration_s, routine.duration_s)
        window_s = max(duration_s - SETTLE_S, duration_s / 2)
        changes = {"name": f"{self.name}-{routine.name}", "routine": plain(routine), "spin_settle_s": 2}
        return parse(Exam, plain(self) | changes | {"duration_s": duration_s, "window_s": window_s})

    def target_offsets(self, episodes: int, rng: np.random.Generator) -> np.ndarray:
        """For each episode over the Link, how far north and east of the spawn its target is.

        No call can place the aircraft there, so without this every episode would be the same flight.
        """
        area, turn = rng.random((episodes, 2)).T
        distance_m = (self.target_offset_m or 0) * np.sqrt(area)
        return distance_m[:, None] * np.column_stack([np.cos(2 * np.pi * turn), np.sin(2 * np.pi * turn)])

    def hand_over(self, flight: Flight) -> int:
        """The row at which the pilot first chooses the sticks."""
        is_upright = flight.states.tilt < np.radians(self.release_tilt_deg)
        is_held = is_upright & (flight.elapsed_s < self.release_s - 1e-9)
        return len(flight) - 1 if is_held.all() else int(is_held.argmin())

    def stamped(self, flight: Flight) -> Flight:
        """As it is stored: with this exam's name and boundary, and the rows in which it held the sticks."""
        held = self.hand_over(flight)
        flown_by = ("", *["exam"] * held, *["pilot"] * (len(flight) - 1 - held)) if held else None
        return replace(flight, exam=self.name, boundary=asdict(self.boundary), flown_by=flown_by)

    def set_up(self, task: Task) -> Task:
        env = replace(
            task.env,
            boundary=self.boundary,
            conditions=self.conditions,
            readiness=replace(task.env.readiness, open_air_m=OPEN_AIR_M if self.conditions.catch else None),
            target=None,
            routine=self.routine or Routine(),
            episode_s=self.duration_s,
            terminations={},
        )
        return replace(task, env=env, reward=replace(task.reward, boundary=self.boundary, endings={}))


@dataclass(frozen=True)
class ScorecardExam(Exam):
    skip: bool = False

"""The boundary, and when an episode has failed."""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from hoverpilot.flight import Batch
from hoverpilot.flight.frames import norm
from hoverpilot.task.step import Step
from hoverpilot.values import NonNegative, OpenFraction, Positive

FAILURES = (
    "out_of_bounds_x",
    "out_of_bounds_y",
    "out_of_bounds_radius",
    "altitude_too_low",
    "altitude_too_high",
    "lost_components",
    "trainer_reset",
)


@dataclass(frozen=True)
class Boundary:
    shape: Literal["cylinder", "box"]
    limit_m: Positive  # the radius, or half the box's side
    min_altitude_m: Positive
    max_altitude_m: Positive
    margin_ratio: OpenFraction
    near_limit_m: NonNegative

    def __post_init__(self) -> None:
        if self.min_altitude_m >= self.max_altitude_m:
            raise ValueError("min_altitude_m must be below max_altitude_m")

    @cached_property
    def edges(self) -> dict[str, float]:
        """Each edge's limit, by the reason for crossing it."""
        sides = ["out_of_bounds_x", "out_of_bounds_y"] if self.shape == "box" else ["out_of_bounds_radius"]
        heights = {"altitude_too_low": self.min_altitude_m, "altitude_too_high": self.max_altitude_m}
        return dict.fromkeys(sides, self.limit_m) | heights

    @cached_property
    def margins_m(self) -> Batch:
        """(edges, 1): how far from each edge an aircraft counts as close to it."""
        return np.array([[limit * self.margin_ratio] for limit in self.edges.values()])

    def room_m(self, from_centre: Batch, altitude_m: Batch) -> Batch:
        """(edges, n): the distance left to each edge, which is negative beyond it."""
        # RealFlight's X is east.
        sides = np.abs(from_centre).T[::-1] if self.shape == "box" else [norm(from_centre)]
        heights = altitude_m - self.min_altitude_m, self.max_altitude_m - altitude_m
        return np.array([*(self.limit_m - distance for distance in sides), *heights])

    def contains(self, north_m: float, east_m: float, altitude_m: float) -> bool:
        return bool(self.room_m(np.array([[north_m, east_m]]), np.array([altitude_m])).min() > 0)


@dataclass(frozen=True)
class TerminationResult:
    terminated: NDArray[np.bool_]
    failures: dict[str, NDArray[np.bool_]]  # by reason; where several hold, the first is given

    @cached_property
    def code(self) -> NDArray[np.int8]:
        """For each aircraft, an index into FAILURES, or -1."""
        code = np.full(len(self.terminated), -1, dtype=np.int8)
        for reason, failed in reversed(self.failures.items()):
            code[failed] = FAILURES.index(reason)
        return code

    @property
    def termination_reason(self) -> NDArray[np.object_]:
        """For each aircraft, the reason's name or None."""
        return np.array([*FAILURES, None], dtype=object)[self.code]


def compute_termination(step: Step, boundary: Boundary) -> TerminationResult:
    room_m = boundary.room_m(step.from_centre, step.state.altitude_m)
    failures = dict(zip(boundary.edges, room_m < 0, strict=True))
    failures["lost_components"] = step.state.lost_components
    if step.repositioned is not None:
        # The trainer can end a flight between two of our polls, so a near miss counts as a hit.
        failures["trainer_reset"] = step.repositioned & (room_m.min(axis=0) < boundary.near_limit_m)
    return TerminationResult(reduce(np.logical_or, failures.values()), failures)

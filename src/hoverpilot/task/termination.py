"""The boundary, and when an episode has failed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from hoverpilot.common import user_code
from hoverpilot.common.validation import NonNegative, OpenFraction, Positive
from hoverpilot.errors import ConfigError
from hoverpilot.flight import Batch
from hoverpilot.flight.frames import norm
from hoverpilot.task.lookup import call, check_call
from hoverpilot.task.step import Step

STRAYED_M, SKY_M = 1.0, 10_000.0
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

    def edges(self, from_centre: Batch, altitude_m: Batch) -> list[tuple[str, Batch, float]]:
        """For each edge: the reason for crossing it, the distance left to it, and its limit."""
        if self.shape == "cylinder":
            sides = [("out_of_bounds_radius", norm(from_centre))]
        else:  # RealFlight's X is east
            north, east = np.abs(from_centre).T
            sides = [("out_of_bounds_x", east), ("out_of_bounds_y", north)]
        return [
            *((reason, self.limit_m - distance, self.limit_m) for reason, distance in sides),
            ("altitude_too_low", altitude_m - self.min_altitude_m, self.min_altitude_m),
            ("altitude_too_high", self.max_altitude_m - altitude_m, self.max_altitude_m),
        ]

    def edges_of(self, step: Step) -> list[tuple[str, Batch, float]]:
        """`edges`, where an aircraft whose target is over the top is in open air, and has only the floor."""
        edges = self.edges(step.from_centre, step.state.altitude_m)
        if step.target[:, 2].max(initial=0) > self.max_altitude_m:
            open_air = step.target[:, 2] > self.max_altitude_m
            for reason, left, _ in edges:
                if reason != "altitude_too_low":
                    left[open_air] = np.inf
        return edges

    def opened(self) -> "Boundary":
        """For a flight in open air, which only the floor ends."""
        return replace(self, limit_m=SKY_M, max_altitude_m=SKY_M)

    def nearest_clear(self, place: Batch) -> Batch:
        """The nearest (north, east, height) to `place` that the proximity penalty does not reach."""
        reach = self.limit_m * (1 - self.margin_ratio)
        scale = reach / max(float(np.hypot(*place[:2])), reach)
        level = place[:2] * scale if self.shape == "cylinder" else place[:2].clip(-reach, reach)
        low = self.min_altitude_m * (1 + self.margin_ratio)
        high = self.max_altitude_m * (1 - self.margin_ratio)
        return np.append(level, min(max(place[2], low), max(low, high)))

    def contains(self, north_m: float, east_m: float, altitude_m: float) -> bool:
        edges = self.edges(np.array([[north_m, east_m]]), np.array([altitude_m]))
        return all(left[0] > 0 for _, left, _ in edges)


@dataclass(frozen=True)
class Ending:
    """One of the user's own. Its function is true for each aircraft that has failed."""

    function: str
    params: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if "." not in self.function:
            raise ValueError(f"function is one of your own, as module.function, and not {self.function!r}")
        check_call(self.function, self._function, self.params)

    @cached_property
    def _function(self) -> Callable[..., Batch]:
        return user_code.find(self.function)

    def holds(self, step: Step) -> NDArray[np.bool_]:
        failed = call(self.function, self._function, step, self.params, ndim=1)
        if failed.dtype.kind != "b":
            raise ConfigError(f"{self.function} must return true or false for each aircraft, not numbers.")
        return failed.astype(bool)


@dataclass(frozen=True)
class TerminationResult:
    terminated: NDArray[np.bool_]
    failures: dict[str, NDArray[np.bool_]]  # by reason; where several hold, the first is given

    @property
    def reasons(self) -> tuple[str, ...]:
        """FAILURES, and then the user's own."""
        return tuple(dict.fromkeys([*FAILURES, *self.failures]))

    @cached_property
    def code(self) -> NDArray[np.int8]:
        """For each aircraft, an index into `reasons`, or -1."""
        code, reasons = np.full(len(self.terminated), -1, dtype=np.int8), self.reasons
        for reason, failed in reversed(self.failures.items()):
            code[failed] = reasons.index(reason)
        return code

    @property
    def termination_reason(self) -> NDArray[np.object_]:
        """For each aircraft, the reason's name or None."""
        return np.array([*self.reasons, None], dtype=object)[self.code]


def compute_termination(
    step: Step, boundary: Boundary, endings: Mapping[str, Ending] | None = None
) -> TerminationResult:
    edges = boundary.edges_of(step)
    failures = {reason: left < 0 for reason, left, _ in edges}
    if step.grounded is not None:
        failures["altitude_too_low"] |= step.grounded
    failures["lost_components"] = step.state.lost_components
    if step.repositioned is not None:
        # The trainer can end a flight between two of our polls, so a near miss counts as a hit.
        near = np.min([left for _, left, _ in edges], axis=0) < boundary.near_limit_m
        # So does a fall, since the trainer's floor may be anywhere under the spawn.
        falling = (step.position_error[:, 2] > boundary.near_limit_m) & (step.state.velocity[:, 2] > 0)
        # And its boundary may be tighter than ours.
        strayed = norm(step.position_error) > STRAYED_M
        failures["trainer_reset"] = step.repositioned & (near | falling | strayed)
    failures |= {name: ending.holds(step) for name, ending in (endings or {}).items()}
    return TerminationResult(reduce(np.logical_or, failures.values()), failures)

"""A routine moves the target, and asks for a roll. conf/routine/ explains each kind."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le, MaxLen

from hoverpilot.common import limits
from hoverpilot.common.validation import Fraction, NonNegative, OpenFraction, Positive
from hoverpilot.flight import Batch
from hoverpilot.task.termination import Boundary

Spin = Annotated[float, Ge(-1080), Le(1080)]


@dataclass(frozen=True)
class Leg:
    """Places are north, east and up from the hover point. With neither `to_m` nor `around_m`, it stays."""

    seconds: limits.ExamSeconds
    to_m: tuple[float, float, float] | None = None
    spin_deg_s: Spin = 0.0
    around_m: tuple[float, float] | None = None
    turns: Annotated[float, Ge(-100), Le(100)] = 1.0  # about `around_m`, clockwise from above

    def __post_init__(self) -> None:
        if self.to_m and self.around_m:
            raise ValueError("a leg has to_m or around_m, and not both")
        if self.turns != 1 and not self.around_m:
            raise ValueError("turns needs around_m, the centre to turn about")

    def path(self, start: Batch) -> Batch:
        """Points along it, from `start` to its end."""
        if self.around_m is None:
            return np.array([start, self.to_m or start])
        turned = np.exp(2j * np.pi * np.linspace(0, self.turns, 2 + round(72 * abs(self.turns))))
        level = complex(*self.around_m) + (complex(*start[:2]) - complex(*self.around_m)) * turned
        return np.stack([level.real, level.imag, np.full(len(level), start[2])], axis=1)


@dataclass(frozen=True)
class RandomLegs:
    seconds: tuple[Annotated[float, Ge(0.5)], Positive]
    moving: Fraction  # the share of legs that go somewhere
    rolling: Fraction
    reach_m: NonNegative  # north and east, either way
    up_m: NonNegative
    speed_m_s: tuple[Positive, Positive]  # a leg's mean, of which its peak is nearly twice
    spin_deg_s: Annotated[Spin, Ge(0)]


@dataclass(frozen=True)
class Steering:
    """What full stick on the user's transmitter asks for."""

    speed_m_s: NonNegative
    climb_m_s: NonNegative
    spin_deg_s: Annotated[Spin, Ge(0)]
    dead_band: OpenFraction


@dataclass(frozen=True)
class Routine:
    name: str = "hold"
    legs: Annotated[tuple[Leg, ...], MaxLen(limits.LEGS)] = ()
    random: RandomLegs | None = None
    transmitter: Steering | None = None

    def __post_init__(self) -> None:
        if sum(map(bool, (self.legs, self.random, self.transmitter))) > 1:
            raise ValueError("a routine has only one of legs, random and transmitter")

    @property
    def holds(self) -> bool:
        return not (self.legs or self.random or self.transmitter)

    @property
    def rolls(self) -> bool:
        return any(part.spin_deg_s for part in (*self.legs, self.random, self.transmitter) if part)

    @property
    def duration_s(self) -> float:
        return sum(leg.seconds for leg in self.legs)

    def paths(self) -> Iterator[tuple[str, Batch]]:
        """Each leg, named for an error, and the points that it passes."""
        place = np.zeros(3)
        for number, leg in enumerate(self.legs, start=1):
            yield f"routine/{self.name}.yaml, leg {number}", (path := leg.path(place))
            place = path[-1]
        if legs := self.random:
            corners = [(north, east, up) for north in (-1, 1) for east in (-1, 1) for up in (0, 1)]
            reach = legs.reach_m, legs.reach_m, legs.up_m
            yield f"routine/{self.name}.yaml, random", np.array(corners) * reach

    def require_within(
        self, boundary: Boundary, home: tuple[float, float, float], floor_m: float = 0.0
    ) -> None:
        floor_m = max(floor_m, boundary.min_altitude_m)
        for where, path in self.paths():
            places = path + home
            if (lowest := places[:, 2].min()) <= floor_m:
                raise ValueError(
                    f"{where} goes under the floor: {home[2] - lowest:g} m below the hover point, where "
                    f"there is {home[2] - floor_m:.2f} m of room"
                )
            if min(left.min() for _, left, _ in boundary.edges(places[:, :2], places[:, 2])) <= 0:
                raise ValueError(
                    f"{where} leaves the boundary: a {boundary.shape} that reaches {boundary.limit_m:g} m "
                    f"from the spawn, and {boundary.max_altitude_m - home[2]:g} m above the hover point"
                )

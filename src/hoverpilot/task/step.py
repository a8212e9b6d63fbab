"""Everything that the task may look at."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hoverpilot.flight import Batch, FlightState
from hoverpilot.flight.flight import Flight
from hoverpilot.flight.state import ACCELERATION, MOTION_SIZE, SPIN, VELOCITY, frozen

# Saved policies observe the memory, so these four are part of the policy format.
HISTORY = 7
INTEGRAL_LEAK_S = 8.0
INTEGRAL_INPUT_LIMIT_M = 0.15  # a long way home must not wind the integral up
SPIN_INPUT_LIMIT_RAD_S = 0.5


@dataclass(frozen=True)
class Memory:
    """What the episode remembers. A flight log reproduces it."""

    actions: Batch  # (n, HISTORY, 4): those before the step's own, newest first
    error_integral: Batch  # (n, 3) north-east-down, metre seconds
    spin_integral: Batch  # (n,) of the roll rate's error, in radians
    began_s: Batch  # (n,) the state's time as the episode began
    previous: FlightState | None = None  # a row that is no earlier than the step's own means nothing
    before: "Step | None" = None  # all of that step, for a potential; it has no `before` of its own


@dataclass(frozen=True)
class Step:
    """A batch of aircraft just after `action` was flown."""

    state: FlightState
    action: Batch  # (n, 4) aileron, elevator, throttle, rudder
    target: Batch  # (n, 3) north, east, height above the ground
    memory: Memory
    centre: Batch  # (n, 2) north and east of the boundary's centre
    dt: float
    repositioned: NDArray[np.bool_] | None = None  # the trainer moved the aircraft right after `state`
    grounded: NDArray[np.bool_] | None = None  # it has met the ground, however high that is
    motion: Batch | None = None  # (n, 7) of the target, as the `target_` properties read it; None is a hold
    transmitter: Batch | None = None  # (n, 4) the user's own sticks, over the Link
    channels: Batch | None = None  # (n, 8 or 12) all of that transmitter's, each 0..1
    as_scored: "Step | None" = None  # this step, before its target was changed

    @classmethod
    def start(
        cls,
        state: FlightState,
        target: ArrayLike,
        action: ArrayLike = (0.0, 0.0, 0.0, 0.0),
        *,
        centre: ArrayLike | None = None,
        dt: float = 0.02,
    ) -> "Step":
        """An episode's first step, as if `action` had been held until now."""

        def each(values: ArrayLike, width: int) -> Batch:
            return np.broadcast_to(np.asarray(values, dtype=float), (len(state), width)).copy(order="F")

        actions, targets = each(action, 4), each(target, 3)
        history = _stacked(*[actions[:, None]] * HISTORY)
        memory = Memory(history, np.zeros_like(targets), np.zeros(len(state)), state.time_s.copy())
        return cls(state, actions, targets, memory, each(targets[:, :2] if centre is None else centre, 2), dt)

    def advance(
        self,
        state: FlightState,
        action: Batch,
        grounded: NDArray[np.bool_] | None = None,
        command: tuple[Batch, Batch | None] | None = None,
    ) -> "Step":
        """`command` is the new target and its motion, if they have changed."""
        scored = self.as_scored or self  # a potential must take back just what it last paid
        memory = Memory(
            _stacked(self.action[:, None], self.memory.actions[:, :-1]),
            self.next_error_integral(),
            _integrate(self.memory.spin_integral, self.spin_error, self.dt, SPIN_INPUT_LIMIT_RAD_S),
            self.memory.began_s,
            self.state,
            replace(scored, memory=replace(scored.memory, before=None)),
        )
        target, motion = command or (self.target, self.motion)
        return Step(state, action, target, memory, self.centre, self.dt, None, grounded, motion)

    def retargeted(self, target: Batch, motion: Batch | None) -> "Step":
        return replace(self, target=target, motion=motion, as_scored=self.as_scored or self)

    def next_error_integral(self) -> Batch:
        return _integrate(self.memory.error_integral, self.position_error, self.dt)

    @classmethod
    def replay(cls, flight: Flight) -> "Step":
        """A whole flight as one batch, with the memory that it had at each row."""
        rows = cls.start(flight.states, flight.targets, flight.actions, centre=flight.centre)
        dt = 1 / flight.rate_hz
        motion = None if flight.commands is None else flight.motion
        errors = np.column_stack([rows.position_error, replace(rows, motion=motion).spin_error])
        integral = np.zeros_like(errors)
        limits = np.array([*[INTEGRAL_INPUT_LIMIT_M] * 3, SPIN_INPUT_LIMIT_RAD_S])
        for row in range(1, len(flight)):
            integral[row] = _integrate(integral[row - 1], errors[row - 1], dt, limits)
        earlier = np.arange(len(flight))[:, None] - np.arange(1, HISTORY + 1)
        earlier = np.maximum(earlier, 0)
        previous = flight.states[earlier[:, 0]]
        began_s = np.full(len(flight), flight.states.time_s[0])
        memory = Memory(flight.actions[earlier], integral[:, :3], integral[:, 3], began_s, previous)
        last = np.arange(len(flight)) == len(flight) - 1
        moved = last & (flight.termination_reason == "trainer_reset")
        grounded = last & (flight.termination_reason == "altitude_too_low")
        steps = cls(rows.state, flight.actions, rows.target, memory, rows.centre, dt, moved, grounded, motion)
        return replace(steps, memory=replace(memory, before=steps[earlier[:, 0]]))

    @classmethod
    def concatenate(cls, steps: Sequence["Step"], *, with_before: bool = False) -> "Step":
        """Several twin steps as one batch."""

        def joined(name: str) -> Batch:
            return np.concatenate([operator.attrgetter(name)(step) for step in steps])

        state = FlightState.concatenate([step.state for step in steps])
        flags = [step.grounded for step in steps if step.grounded is not None]
        grounded = np.concatenate(flags) if flags else None
        moving = any(step.motion is not None for step in steps)
        motion = np.concatenate([step.target_motion for step in steps]) if moving else None
        previous = FlightState.concatenate([step.memory.previous or step.state for step in steps])
        before = cls.concatenate([step.memory.before or step for step in steps]) if with_before else None
        integrals = joined("memory.error_integral"), joined("memory.spin_integral")
        memory = Memory(joined("memory.actions"), *integrals, joined("memory.began_s"), previous, before)
        action, target, centre = joined("action"), joined("target"), joined("centre")
        return cls(state, action, target, memory, centre, steps[0].dt, None, grounded, motion)

    def __getitem__(self, rows: Any) -> "Step":
        """Select aircraft by slice, list or mask."""
        old = self.memory
        earlier = old.previous and old.previous[rows], old.before and old.before[rows]
        integrals = old.error_integral[rows], old.spin_integral[rows]
        memory = Memory(old.actions[rows], *integrals, old.began_s[rows], *earlier)
        optional = (self.repositioned, self.grounded, self.motion, self.transmitter, self.channels)
        rest: list[Any] = [None if values is None else values[rows] for values in optional]
        state, action, target = self.state[rows], self.action[rows], self.target[rows]
        return Step(state, action, target, memory, self.centre[rows], self.dt, *rest)

    @property
    def elapsed_s(self) -> Batch:
        """(n,) the time since the episode began. `state.time_s` is the simulator's own clock."""
        return self.state.time_s - self.memory.began_s

    @property
    def target_motion(self) -> Batch:
        return np.zeros((len(self.state), MOTION_SIZE)) if self.motion is None else self.motion

    @property
    def target_velocity(self) -> Batch:
        """(n, 3) north-east-down."""
        return self.target_motion[:, VELOCITY]

    @property
    def target_acceleration(self) -> Batch:
        """(n, 3) as it will be `trajectory.LEAD_S` from now, where that is known."""
        return self.target_motion[:, ACCELERATION]

    @property
    def target_spin(self) -> Batch:
        """(n,) the roll rate that is asked for, in rad/s to the right."""
        return self.target_motion[:, SPIN]

    @property
    def velocity_error(self) -> Batch:
        return self.state.velocity if self.motion is None else self.state.velocity - self.target_velocity

    @property
    def spin_error(self) -> Batch:
        return self.state.rates[:, 0] if self.motion is None else self.state.rates[:, 0] - self.target_spin

    def change_of(self, name: Literal["velocity", "rates"]) -> Batch:
        """(n, 3) for each second of physics time since the step before; 0 as an episode begins."""
        before = self.memory.previous or self.state
        passed_s = self.state.time_s - before.time_s
        rate = np.divide(1, passed_s, out=np.zeros(len(passed_s)), where=passed_s > 0)
        return (getattr(self.state, name) - getattr(before, name)) * rate[:, None]

    @cached_property
    def position_error(self) -> Batch:
        """(n, 3) from the target to the aircraft, north-east-down."""
        error = self.state.position - self.target
        error[:, 2] = self.target[:, 2] - self.state.altitude_m
        return frozen(error)

    @cached_property
    def from_centre(self) -> Batch:
        """(n, 2) north and east of the boundary's centre."""
        return frozen(self.state.position[:, :2] - self.centre)

    @cached_property
    def read_only(self) -> "Step":
        """The same, for the user's code, which must not change it, and always finds a `memory.previous`."""
        memory = replace(self.memory, previous=self.memory.previous or self.state, before=None)
        return _read_only(replace(self, memory=memory))


def _read_only(value: Any) -> Any:
    if is_dataclass(value) and not isinstance(value, type):
        return type(value)(*(_read_only(getattr(value, field.name)) for field in fields(value)))
    return frozen(value.view()) if isinstance(value, np.ndarray) else value


def _stacked(*actions: Batch) -> Batch:
    """Joined by age, with the aircraft side by side in memory."""
    return np.concatenate([part.transpose(1, 2, 0) for part in actions]).transpose(2, 0, 1)


def _integrate(
    integral: Batch, error: Batch, dt: float, limit: Batch | float = INTEGRAL_INPUT_LIMIT_M
) -> Batch:
    limited = np.minimum(np.maximum(error, -limit), limit)
    return integral * (1 - dt / INTEGRAL_LEAK_S) + limited * dt

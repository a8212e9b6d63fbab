"""Passes a person's sticks through, takes the aircraft when it is about to be lost, and hands it back."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge, Le
from numpy.typing import NDArray

from hoverpilot.envs.settings import EnvConfig
from hoverpilot.flight import CONTROLS, Batch, Control
from hoverpilot.flight.frames import norm
from hoverpilot.flight.state import AILERON, ELEVATOR, RUDDER, THROTTLE
from hoverpilot.pilots import Rows, recurrent
from hoverpilot.pilots.coach.danger import Dangers, DangerWatch
from hoverpilot.pilots.coach.record import Record
from hoverpilot.pilots.human import Human
from hoverpilot.pilots.policy import Policy
from hoverpilot.task import Step, leash

LATENESS = {1: 0.7, 2: 1.0, 3: 1.35}  # by level: the danger at which it steps in
STEADY_M, STEADY_M_S, STEADY_RAD_S, STEADY_S = 0.4, 0.4, 0.7, 0.2  # a hover that can be handed back
HAND_BACK_S = 1.0
THROTTLE_MATCH = 0.3  # a person's throttle must be this near the hover's, or the aircraft would drop
MISTAKE_S, TRIM_S = 0.6, 0.4  # how far back it looks for the cause of a save, and for the hover's throttle
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Coaching:
    """conf/fly.yaml explains each."""

    controls: tuple[Control, ...] = ()
    level: Literal[1, 2, 3] = 2
    switch: Annotated[int, Ge(5), Le(12)] | None = None

    def __post_init__(self) -> None:
        if set(self.controls) == set(CONTROLS):
            raise ValueError("controls leaves the person no stick. policy=generalist flies all four")


class Coach:
    def __init__(self, policy: Policy, settings: Coaching, env: EnvConfig) -> None:
        self._policy, self._settings, self._env = policy, settings, env
        self._its_sticks = np.array([name in settings.controls for name in CONTROLS])
        self.record = Record()
        self._armed = self._was_called = np.zeros(1, dtype=bool)  # of the switch, from one flight to the next
        self.reset()

    def reset(self, rows: Rows = None) -> None:
        """It keeps what it has learnt of the aircraft."""
        self._policy.reset()
        self._begun, self._saving = False, np.ones(1, dtype=bool)
        self.flown_by, self.warning = "coach", ""  # of the first aircraft

    @property
    def is_flying(self) -> Flags:
        """For each aircraft, whether the person's sticks count for nothing."""
        return self._saving

    def act(self, step: Step) -> Batch:
        persons = Human().act(step)
        if not self._begun:
            self._begin(step)
        advice = self._advise(step)
        self._steady_s: Batch = (self._steady_s + step.dt) * self._is_steady(step)
        following = self._saving * step.dt / TRIM_S
        self._hover_throttle += (step.action[:, THROTTLE] - self._hover_throttle) * following
        if self._settings.switch:
            self._obey_switch(step, self._settings.switch)
        else:
            self._watch_over(step, persons, advice)
        self._share: Batch = np.where(self._saving, 1.0, np.maximum(self._share - step.dt / HAND_BACK_S, 0.0))
        self._report(step, persons)
        share = np.maximum(self._share[:, None], self._its_sticks)
        return share * advice + (1 - share) * persons

    def _begin(self, step: Step) -> None:
        """It catches the trainer's spawn, whose propeller may be stopped."""
        count, self._begun = len(step.state), True
        self._saving = np.full(count, not self._settings.switch)
        self._share = self._saving.astype(float)  # the coach's, of the person's sticks
        self._steady_s, self._hovered_s = np.zeros((2, count))
        self._hover_throttle: Batch = step.action[:, THROTTLE].copy()
        self._mistake, self._integral = np.zeros((count, 4)), np.zeros((count, 3))
        self._danger = DangerWatch(count, self._env.boundary, self._env.conditions.cold_room_m)
        self._place, self._dragging = step.target, ~self._saving

    def _advise(self, step: Step) -> Batch:
        """The generalist's sticks. It sees every step, whoever flies, and so learns the aircraft."""
        self._place = self._place + leash.pull(self._place, step.state) * self._dragging[:, None]
        self._dragging = (self._share == 0) | (self._dragging & ~leash.at_rest(step.state))
        if not self._settings.switch:
            # While the person flies, it holds only the height, and leaves the place to them.
            above_them = np.column_stack([step.state.position[:, :2], step.target[:, 2]])
            self._place = np.where(self._share[:, None] > 0, step.target, above_them)
        # The policy's error integral must not wind up on the person's errors.
        memory = replace(step.memory, error_integral=self._integral)
        seen = replace(step, target=self._place, memory=memory, motion=None)
        holds_height = (self._share > 0) | self._its_sticks[THROTTLE]
        self._integral = seen.next_error_integral() * holds_height[:, None]
        return self._policy.act(seen)

    def _obey_switch(self, step: Step, channel: int) -> None:
        """A switch that was left on must not snatch the aircraft as it takes off."""
        assert step.channels is not None
        is_on = step.channels[:, channel - 1] > 0.5
        self._armed = self._armed | ~is_on
        self._saving = is_on & self._armed
        self.record.saves += int((self._saving & ~self._was_called).sum())
        self._was_called = self._saving

    def _watch_over(self, step: Step, persons: Batch, advice: Batch) -> None:
        assert self._policy.memory is not None
        direction = 1 - 2 * self._policy.memory[:, recurrent.REVERSED]
        self._mistake += ((persons - advice) * direction - self._mistake) * step.dt / MISTAKE_S
        closed = direction[:, THROTTLE] < 0
        thrust_asked = (
            np.abs(step.action[:, THROTTLE] - closed) / np.abs(self._hover_throttle - closed).clip(0.1)
        ) ** 2
        if self._its_sticks[THROTTLE]:
            thrust_asked[:] = 1.0
        found = self._danger.see(step, thrust_asked)
        in_danger = np.max(found, axis=0) > LATENESS[self._settings.level]
        for row in np.flatnonzero(in_danger & ~self._saving).tolist():
            self._count_save(found, row)
        ready = (self._steady_s >= STEADY_S) & self._throttle_matches(persons)
        self._saving = (self._saving & ~ready) | in_danger

    def _is_steady(self, step: Step) -> Flags:
        near = (norm(leash.place_of(step.state) - self._place) < STEADY_M) & (
            norm(step.state.velocity) < STEADY_M_S
        )
        return near & (norm(step.state.rates) < STEADY_RAD_S)

    def _throttle_matches(self, persons: Batch) -> Flags:
        off = np.abs(persons[:, THROTTLE] - self._hover_throttle)
        return (off < THROTTLE_MATCH) | self._its_sticks[THROTTLE]

    def _count_save(self, found: Dangers, row: int) -> None:
        """Of the sticks that bear on the worst danger, it blames the one furthest from the generalist's."""
        self.record.saves += 1
        bearing = ([AILERON], [ELEVATOR, RUDDER], [THROTTLE])[int(np.argmax([one[row] for one in found]))]
        if sticks := [stick for stick in bearing if not self._its_sticks[stick]]:
            stick = max(sticks, key=lambda one: abs(self._mistake[row, one]))
            self.record.add_mistake(stick, bool(self._mistake[row, stick] > 0))

    def _report(self, step: Step, persons: Batch) -> None:
        alone = self._share == 0
        self._hovered_s = (self._hovered_s + step.dt) * (alone & ~leash.needs_catching(step.state))
        self.record.add_step(step.dt, alone, self._hovered_s)
        if alone[0]:
            self.flown_by, self.warning = "both" if self._its_sticks.any() else "person", ""
            if self._settings.switch and not self._armed[0]:
                self.warning = "Turn the switch off, to make it ready"
        elif not self._saving[0]:
            self.flown_by, self.warning = "both", "Get ready: the coach is handing it back"
        elif self._steady_s[0] >= STEADY_S and not self._throttle_matches(persons)[0]:
            self.flown_by, self.warning = (
                "coach",
                f"Set your throttle to {self._hover_throttle[0]:.0%} to take it",
            )
        else:
            self.flown_by, self.warning = "coach", "The coach has it"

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
from hoverpilot.pilots.coach import words
from hoverpilot.pilots.coach.danger import Dangers, DangerWatch
from hoverpilot.pilots.coach.switch import Switch
from hoverpilot.pilots.human import Human
from hoverpilot.pilots.policy import Policy
from hoverpilot.task import Step, leash

LATENESS = {1: 0.7, 2: 1.0, 3: 1.35}  # by level: the danger at which it steps in
STEADY_M, STEADY_M_S, STEADY_RAD_S, STEADY_S = 0.4, 0.4, 0.7, 0.2  # a hover that can be handed back
NEARLY, WARNING_S, HAND_BACK_S = 3, 1.0, 1.0  # the warning begins at this many times those limits
# How near the hover's each of a person's sticks must be. A surface may also be anywhere towards its centre.
AILERON_MATCH, THROTTLE_MATCH, TAIL_MATCH = 0.45, 0.07, (0.3, 0.6)  # a weak tail allows the most
TAIL_MATCH_RAD_S2 = 1.5
TELLING_S = 1.5  # to read why it stepped in
HINT_AFTER_S = 0.4  # a person's stick may be off for a moment
MISTAKE_S, TRIM_S = 0.4, 0.4  # how far back it looks for the cause of a save, and for the hover's sticks
# How far each stick must have been off, to get the blame. If it does not bear on the danger, further.
BLAME_FROM, FURTHER = np.array([0.04, 0.04, 0.012, 0.04]), 3
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Coaching:
    """conf/fly.yaml explains each."""

    controls: tuple[Control, ...] = ()
    level: Literal[1, 2, 3] = 2
    switch: Annotated[int, Ge(5), Le(12)] | Literal["auto"] | None = None

    def __post_init__(self) -> None:
        if set(self.controls) == set(CONTROLS):
            raise ValueError("controls leaves the person no stick. policy=generalist flies all four")


class Coach:
    def __init__(self, policy: Policy, settings: Coaching, env: EnvConfig) -> None:
        self._policy, self._settings, self._env = policy, settings, env
        self._its_sticks = np.array([name in settings.controls for name in CONTROLS])
        self.record = words.Record()
        self.switch = Switch(None if settings.switch == "auto" else settings.switch)
        self.is_away = False  # the person has left the sticks, so it keeps the aircraft
        self.reset()

    def reset(self, rows: Rows = None) -> None:
        """It keeps what it has learnt of the aircraft."""
        self._policy.reset()
        self._begun, self._saving = False, np.ones(1, dtype=bool)
        self._catching = np.zeros(1, dtype=bool)  # from a save until the hover that ends it
        self.flown_by, self.warning = "coach", ""  # of the first aircraft
        self._why = ""  # it last stepped in
        self.advice = np.zeros(len(CONTROLS))

    def crashed(self) -> None:
        """A catch that ends this way was no save."""
        self.record.saves -= int(self._catching.sum())
        self.record.too_late += int(self._catching.sum())

    @property
    def is_flying(self) -> Flags:
        """For each aircraft, whether the person's sticks count for nothing."""
        return self._saving

    def act(self, step: Step) -> Batch:
        persons = Human().act(step)
        if not self._begun:
            self._begin(step)
        advice = self._advise(step)
        self.advice = advice[0]
        self._steady_s: Batch = (self._steady_s + step.dt) * (self._unsteadiness(step) < 1)
        self._catching = self._catching & (self._steady_s < STEADY_S) & (self._share > 0)
        self._hover += (step.action - self._hover) * self._saving[:, None] * step.dt / TRIM_S
        if self._settings.switch:
            self._obey_switch(step)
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
        self._off_s: Batch = np.zeros(count)  # for which a stick has stood between them and their turn
        self._warned_s: Batch = np.zeros(count)
        self._telling_s: Batch = np.zeros(count)
        self._hover: Batch = step.action.copy()  # the sticks that hold it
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

    def _obey_switch(self, step: Step) -> None:
        assert step.channels is not None
        self.switch.see(step.channels[0], step.dt)
        if self.switch.is_on and not self._saving[0]:
            self.record.saves, self._catching = self.record.saves + 1, np.ones(1, dtype=bool)
        self._saving = np.array([self.switch.is_on or self.is_away])

    def _watch_over(self, step: Step, persons: Batch, advice: Batch) -> None:
        self._mistake += (self._wrongly_off(persons, advice) - self._mistake) * step.dt / MISTAKE_S
        throttle, hover = (self._in_its_sense(one)[:, THROTTLE] for one in (step.action, self._hover))
        thrust_asked = (
            np.ones(len(hover)) if self._its_sticks[THROTTLE] else (throttle / hover.clip(0.1)) ** 2
        )
        found = self._danger.see(step, thrust_asked)
        in_danger = np.max(found, axis=0) > LATENESS[self._settings.level]
        for row in np.flatnonzero(in_danger & ~self._saving).tolist():
            self._count_save(found, row, persons)
        self._catching = self._catching | (in_danger & ~self._saving)
        self._telling_s = np.where(in_danger & ~self._saving, TELLING_S, self._telling_s - step.dt)
        is_steady = self._steady_s >= STEADY_S
        self._off_s = (self._off_s + step.dt) * (is_steady & (self._mismatch(persons).max(axis=1) > 1))
        is_nearly = (self._unsteadiness(step) < NEARLY) | ~self._catching  # a spawn's catch is brief
        may_go_back = is_nearly & (self._telling_s <= 0) & (self._off_s < HINT_AFTER_S) & (not self.is_away)
        self._warned_s = (self._warned_s + step.dt) * (self._saving & may_go_back)
        ready = is_steady & (self._off_s == 0) & (self._warned_s > WARNING_S)
        self._saving = (self._saving & ~ready) | in_danger | self.is_away

    def _in_its_sense(self, sticks: Batch) -> Batch:
        """As if no servo were reversed."""
        assert self._policy.memory is not None
        is_reversed = self._policy.memory[:, recurrent.REVERSED]
        return sticks * (1 - 2 * is_reversed) + is_reversed * (np.arange(len(CONTROLS)) == THROTTLE)

    def _unsteadiness(self, step: Step) -> Batch:
        """Under 1, it is a hover that can be handed back."""
        state = step.state
        away_m = norm(leash.place_of(state) - self._place)
        shares = away_m / STEADY_M, norm(state.velocity) / STEADY_M_S, norm(state.rates) / STEADY_RAD_S
        return np.max(shares, axis=0)

    def _mismatch(self, persons: Batch) -> Batch:
        """For each stick. Over 1, it would lose the aircraft at once."""
        centre = np.where(np.arange(len(CONTROLS)) == THROTTLE, self._hover, 0)
        allowed = persons.clip(np.minimum(centre, self._hover), np.maximum(centre, self._hover))
        pitch, yaw = (TAIL_MATCH_RAD_S2 / self._danger.tail).clip(*TAIL_MATCH).T
        match = np.column_stack(np.broadcast_arrays(AILERON_MATCH, pitch, THROTTLE_MATCH, yaw))
        return np.abs(persons - allowed) / match * ~self._its_sticks

    def _wrongly_off(self, persons: Batch, advice: Batch) -> Batch:
        """How far the person holds each stick from the hover's, unless the generalist would move it so too.

        Leaving the elevator or the rudder at its centre is nothing that the person did.
        """
        held, hover, advised = (self._in_its_sense(one) for one in (persons, self._hover, advice))
        tail = [ELEVATOR, RUDDER]
        hover[:, tail] = held[:, tail].clip(np.minimum(hover[:, tail], 0), np.maximum(hover[:, tail], 0))
        is_wrong = (held - hover) * (held - advised) > 0
        return (held - hover) * is_wrong * ~self._its_sticks

    def _count_save(self, found: Dangers, row: int, persons: Batch) -> None:
        """It blames the stick that the person has lately held furthest off, or none."""
        self.record.saves += 1
        danger, mistake = int(np.argmax([one[row] for one in found])), None
        shares = np.abs(self._mistake[row]) / BLAME_FROM / FURTHER
        shares[([AILERON], [ELEVATOR, RUDDER], [THROTTLE])[danger]] *= FURTHER
        stick = int(shares.argmax())
        if shares[stick] > 1:
            mistake = words.mistake(stick, self._mistake[row, stick], self._in_its_sense(persons)[row, stick])
            self.record.mistakes[mistake] += 1
        if row == 0:
            self._why = words.why_it_stepped_in(danger, self._danger.is_sinking[0], mistake)

    def _report(self, step: Step, persons: Batch) -> None:
        alone = self._share == 0
        self._hovered_s = (self._hovered_s + step.dt) * (alone & ~leash.needs_catching(step.state))
        self.record.add_step(step.dt, alone, self._hovered_s)
        is_shared = not alone[0] or self._its_sticks.any()
        self.flown_by = "coach" if self._saving[0] else "both" if is_shared else "person"
        self.warning = self._words(persons, alone[0])

    def _words(self, persons: Batch, is_alone: bool) -> str:
        held, hover = (self._in_its_sense(sticks)[0] for sticks in (persons, self._hover))
        if self.switch.fault:
            return f"There is no rescue: {self.switch.fault}"
        if is_alone and self._settings.switch and not self.switch.is_checked:
            return "You have it. The switch is not checked yet: turn it on and off"
        if self._saving[0] and not self._warned_s[0]:
            if self._settings.switch or self.is_away:
                return "The coach has it"
            if self._off_s[0] < HINT_AFTER_S or self._telling_s[0] > 0:
                return f"The coach has it{self._why}"
            stick = int(self._mismatch(persons)[0].argmax())
            return words.to_move(stick, held[stick], hover[stick])
        said = "You have it" if is_alone else "Get ready: the coach is handing it back"
        if self._settings.switch or self._its_sticks[AILERON]:
            return said
        return said + words.aileron_needed(held[AILERON], hover[AILERON])

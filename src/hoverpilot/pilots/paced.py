"""Flies a policy at its own rate of physics time, however often it is shown a state."""

from dataclasses import replace

from numpy.typing import ArrayLike

from hoverpilot.flight import Batch, FlightState
from hoverpilot.pilots.policy import Policy, warn_of_rate
from hoverpilot.task import Step

EARLY = 0.25  # of a period: a state that near to being due will do
TOO_SLOW, JUDGED_OVER = 1.25, 25  # periods to a decision, over this many decisions


class Paced:
    """For one aircraft. It keeps the `Step` that an env would."""

    def __init__(self, policy: Policy, *, warns_if_slow: bool = True) -> None:
        self._warns = warns_if_slow
        self.policy, self._period_s = policy, 1 / policy.description.rate_hz
        self.reset()

    def reset(self) -> None:
        self.policy.reset()
        self._step: Step | None = None

    def act(self, state: FlightState, flown: Batch, target: ArrayLike, motion: Batch | None = None) -> Batch:
        """`flown` are the sticks that led to `state`."""
        now_s, period_s = state.time_s.item(), self._period_s
        asked = replace(Step.start(state, target, flown, dt=period_s), motion=motion)
        if self._step is None:
            self._step, self._due_s, self._began_s, self._decisions = asked, now_s, now_s, 0
        elif now_s < self._due_s - EARLY * period_s:
            return self._sticks
        else:
            while now_s >= self._due_s + (1 - EARLY) * period_s:  # a period that it was not shown
                self._step, self._due_s = self._step.advance(self._step.state, flown), self._due_s + period_s
            self._step = self._step.advance(state, flown, command=(asked.target, motion))
            self._decisions += 1
        slow = now_s - self._began_s > TOO_SLOW * JUDGED_OVER * period_s
        if self._warns and self._decisions == JUDGED_OVER and slow:
            warn_of_rate(1 / period_s, JUDGED_OVER / (now_s - self._began_s))
        self._due_s += period_s
        self._sticks: Batch = self.policy.act(self._step)
        return self._sticks

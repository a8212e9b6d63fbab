"""Finds the rescue switch among a transmitter's channels, and reads it.

A switch reaches us only if the model routes it to a channel, and many models feed channel 5 from a stick.
"""

import numpy as np
from numpy.typing import ArrayLike

from hoverpilot.flight import CONTROLS

FIRST_CHANNEL = len(CONTROLS) + 1
ON, OFF = 0.7, 0.6  # the centre of a three-position switch is off
STEADY_S = 0.07  # anything briefer is a glitch
LIKE_A_STICK = 0.3  # how far rates and expo can take a channel from its stick
MOVED = 0.1


class Switch:
    def __init__(self, channel: int | None) -> None:
        """With None, it takes the first channel that is flipped on and off."""
        self.channel, self.is_checked, self.fault = channel, False, ""
        self._seen = False
        self._first_gaps: np.ndarray | None = None  # from each channel to each stick

    def _begin(self, others: np.ndarray) -> None:
        count, self._seen, self._first = len(others), True, others
        self._on = others > ON
        self._was_off, self._flips = ~self._on, np.zeros(count, dtype=int)
        self._changed_s, self._moved_s = np.zeros((2, count))
        # For each channel: against each stick, and then against each stick reversed.
        self._unlike_s = np.zeros((count, 2 * len(CONTROLS)))
        self._may_follow = np.ones(self._unlike_s.shape, dtype=bool)

    @property
    def is_on(self) -> bool:
        """One that was left on counts only once it has been off, or it would snatch the aircraft."""
        if self.channel is None or not self._seen or self.fault:
            return False
        return bool((self._on & self._was_off & self._is_free)[self.channel - FIRST_CHANNEL])

    @property
    def flipped(self) -> list[int]:
        """The channels that have been turned on and off, and follow no stick."""
        return (FIRST_CHANNEL + np.flatnonzero((self._flips >= 2) & ~self._on)).tolist()

    def see(self, channels: ArrayLike, dt: float) -> None:
        sticks, others = np.split(np.asarray(channels, dtype=float), [len(CONTROLS)])
        if not self._seen:
            self._begin(others)
        if self.channel and self.channel - FIRST_CHANNEL >= len(others):
            self.fault = f"RealFlight reports only {len(sticks) + len(others)} channels. Choose one of those."
            return
        gaps = others[:, None] - np.concatenate([sticks, 1 - sticks])
        self._first_gaps = gaps if self._first_gaps is None else self._first_gaps
        is_unlike = np.maximum(np.abs(gaps), np.abs(gaps - self._first_gaps)) > LIKE_A_STICK
        self._unlike_s = (self._unlike_s + dt) * is_unlike
        self._may_follow &= self._unlike_s < STEADY_S
        self._changed_s = (self._changed_s + dt) * np.where(self._on, others < OFF, others > ON)
        flipped = self._changed_s >= STEADY_S
        self._on, self._changed_s = self._on ^ flipped, self._changed_s * ~flipped
        self._flips += flipped & self._is_free
        self._was_off |= ~self._on
        self._moved_s = (self._moved_s + dt) * (np.abs(others - self._first) > MOVED)
        if not self.is_checked:
            self._check()

    @property
    def _is_free(self) -> np.ndarray:
        return np.logical_not(self._may_follow.any(axis=1))

    def _check(self) -> None:
        if (found := self.flipped) and self.channel in (None, *found):
            self.channel, self.is_checked = self.channel or found[0], True
        elif self.channel:
            row = self.channel - FIRST_CHANNEL
            if self._moved_s[row] > 2 * STEADY_S and not self._is_free[row]:
                stick = CONTROLS[int(self._may_follow[row].argmax()) % len(CONTROLS)]
                self.fault = f"channel {self.channel} follows the {stick} stick. Give coach.switch=auto."

"""The battery's charge, and a word when it explains a loss of height."""

import logging

from hoverpilot.envs.lifecycle import Event
from hoverpilot.link import FlightAxisState

log = logging.getLogger(__name__)
LOW_SHARE, SAG_M = 0.3, 0.25
MOST_DRAIN = 0.1  # of a pack, between two states; more than that is another model's pack


class Battery:
    """RealFlight reports only what is left. A full pack's size is known from a reset, which refills it."""

    def __init__(self) -> None:
        self._full_mah = self._left_mah = 0.0
        self._warned = False

    @property
    def share(self) -> float | None:
        """None if the model has no battery, or until a reset."""
        return self._left_mah / self._full_mah if self._full_mah > 0 and self._left_mah >= 0 else None

    def see(self, state: FlightAxisState, event: Event) -> None:
        before_mah, self._left_mah = self._left_mah, state.m_batteryRemainingCapacity_MAH
        if event is Event.REPOSITION:
            self._full_mah = self._left_mah
        elif event is Event.RESTART or abs(self._left_mah - before_mah) > MOST_DRAIN * self._full_mah:
            self._full_mah = 0.0
        elif self._full_mah > 0:
            self._full_mah = max(self._full_mah, self._left_mah)

    def warn_if_fading(self, under_target_m: float) -> None:
        if (share := self.share) is None or share > LOW_SHARE:
            self._warned = False
        elif under_target_m > SAG_M and not self._warned:
            self._warned = True
            log.warning(
                "The battery is at %.0f%%, and its thrust is fading. A reset refills it.", 100 * share
            )

"""The battery's charge, and a word when it explains a loss of height."""

import logging

from hoverpilot.link import FlightAxisState

log = logging.getLogger(__name__)
LOW_SHARE, SAG_M = 0.3, 0.25


class Battery:
    def __init__(self) -> None:
        self._full_mah = 0.0  # the most that was seen, as a reset refills it
        self._warned = False
        self.share: float | None = None  # None if the model has no battery

    def see(self, state: FlightAxisState, under_target_m: float) -> None:
        left_mah = state.m_batteryRemainingCapacity_MAH
        self._full_mah = max(self._full_mah, left_mah)
        self.share = left_mah / self._full_mah if left_mah >= 0 and self._full_mah else None
        if self.share is None or self.share > LOW_SHARE:
            self._warned = False
        elif under_target_m > SAG_M and not self._warned:
            self._warned = True
            log.warning(
                "The battery is at %.0f%%, and its thrust is fading. A reset refills it.", 100 * self.share
            )

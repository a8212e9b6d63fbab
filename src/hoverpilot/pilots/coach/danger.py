"""How near a hovering aircraft is to being lost. At level 2, the coach steps in when any danger reaches 1."""

from typing import NamedTuple

import numpy as np

from hoverpilot.flight import GRAVITY, Batch
from hoverpilot.flight.frames import norm
from hoverpilot.task import Boundary, Step

# The limits, which an aircraft with a weak tail can just come back from.
LEAN_DEG, DRIFT_M_S, SPIN_DEG_S = 22.0, 1.9, 240.0
ROOM_USED = 0.6  # of the way to the floor, the top or the side
DRIFT_AHEAD_S, EDGE_AHEAD_S = 0.5, 1.5
SURFACE_LAG_S, THROTTLE_LAG_S = 0.12, 0.2  # until the coach's sticks take effect
BRAKE_M_S2 = 2.5  # that spare thrust gives
WEAKEST_TAIL_RAD_S2, TAIL_RELIED_ON = 2.0, 0.5  # the second is a share of the most that it was seen to give
SMOOTHING_S = 0.04


class Dangers(NamedTuple):
    """Each is (n,)."""

    spinning: Batch
    leaving: Batch  # by a lean, a drift or its distance
    height: Batch


class DangerWatch:
    """For one flight. It takes the tail to be weak until it has seen what the tail can do."""

    def __init__(self, count: int, boundary: Boundary, floor_m: float) -> None:
        """`floor_m` is the room under the target."""
        self._boundary, self._floor_m = boundary, floor_m
        self._turning = np.zeros((count, 2))  # the nose's angular acceleration, in pitch and yaw
        self.tail = np.full((count, 2), WEAKEST_TAIL_RAD_S2)
        self.is_sinking = np.zeros(count, dtype=bool)  # the danger in height is the floor, and not the top

    def see(self, step: Step, thrust_asked: Batch) -> Dangers:
        """`thrust_asked` is what the throttle stick asks for, over the weight."""
        self._turning += (step.change_of("rates")[:, 1:] - self._turning) * min(step.dt / SMOOTHING_S, 1)
        self.tail = np.maximum(self.tail, TAIL_RELIED_ON * np.abs(self._turning))
        spinning = np.abs(np.degrees(step.state.rates[:, 0])) / SPIN_DEG_S
        return Dangers(spinning, self._leaving(step), self._height(step, thrust_asked))

    def _leaving(self, step: Step) -> Batch:
        """By where the nose would stop, if it swung on for a moment and was then braked."""
        state = step.state
        rates = state.rates[:, 1:] + SURFACE_LAG_S * self._turning
        pitch, yaw = (SURFACE_LAG_S * state.rates[:, 1:] + rates * np.abs(rates) / (2 * self.tail)).T
        nose, right, belly = state.rotation[:, :2].transpose(2, 0, 1)
        lean = nose + yaw[:, None] * right - pitch[:, None] * belly
        drift = state.velocity[:, :2] + DRIFT_AHEAD_S * GRAVITY * lean
        place = step.from_centre + EDGE_AHEAD_S * state.velocity[:, :2]
        shares = (
            np.maximum(norm(lean), state.tilt) / np.radians(LEAN_DEG),
            norm(drift) / DRIFT_M_S,
            norm(place) / (ROOM_USED * self._boundary.limit_m),
        )
        return np.max(shares, axis=0)

    def _height(self, step: Step, thrust_asked: Batch) -> Batch:
        """By where it would stop, if it kept this throttle for a moment and was then braked."""
        state = step.state
        sink_m_s = state.velocity[:, 2] + THROTTLE_LAG_S * GRAVITY * (1 - thrust_asked * state.nose_up)
        under_m = step.position_error[:, 2] + THROTTLE_LAG_S * (state.velocity[:, 2] + sink_m_s) / 2
        under_m += sink_m_s * np.abs(sink_m_s) / (2 * BRAKE_M_S2)
        self.is_sinking = under_m > 0
        over_m = self._boundary.max_altitude_m - step.target[:, 2]
        return np.maximum(under_m / self._floor_m, -under_m / over_m) / ROOM_USED

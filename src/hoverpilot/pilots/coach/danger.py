"""How near a hovering aircraft is to being lost. The coach steps in when any danger reaches 1."""

from typing import NamedTuple

import numpy as np

from hoverpilot.flight import GRAVITY, Batch
from hoverpilot.flight.frames import norm
from hoverpilot.task import Boundary, Step

# The limits at level 2, which a soft-tailed aircraft can just come back from.
LEAN_DEG, DRIFT_M_S, SPIN_DEG_S = 22.0, 1.9, 240.0
LEAN_AHEAD_S, DRIFT_AHEAD_S, EDGE_AHEAD_S = 0.3, 0.5, 1.5
REACTION_S, BRAKE_M_S2 = 0.2, 2.5  # of the throttle
ROOM_USED = 0.6  # of the way to the floor, the top or the side


class Dangers(NamedTuple):
    """Each is (n,)."""

    spinning: Batch
    leaving: Batch  # by a lean, a drift or its distance
    height: Batch


def dangers(step: Step, boundary: Boundary, floor_m: float, thrust_asked: Batch) -> Dangers:
    """`floor_m` is the room under the target. `thrust_asked` is the throttle stick's, over the weight."""
    state = step.state
    nose = state.rotation[:, :, 0]
    turning = np.einsum("nij,nj->ni", state.rotation, state.rates)
    lean_ahead = (nose + LEAN_AHEAD_S * np.cross(turning, nose))[:, :2]
    drift_ahead = state.velocity[:, :2] + DRIFT_AHEAD_S * GRAVITY * lean_ahead
    place_ahead = step.from_centre + EDGE_AHEAD_S * state.velocity[:, :2]
    leaving = [
        np.maximum(norm(lean_ahead), state.tilt) / np.radians(LEAN_DEG),
        norm(drift_ahead) / DRIFT_M_S,
        norm(place_ahead) / (ROOM_USED * boundary.limit_m),
    ]

    # Where it would stop, if it kept this throttle for a moment longer and then braked.
    sink_m_s = state.velocity[:, 2] + REACTION_S * GRAVITY * (1 - thrust_asked * state.nose_up)
    under_m = step.position_error[:, 2] + REACTION_S * (state.velocity[:, 2] + sink_m_s) / 2
    under_m += sink_m_s * np.abs(sink_m_s) / (2 * BRAKE_M_S2)
    over_m = boundary.max_altitude_m - step.target[:, 2]
    height = np.maximum(under_m / floor_m, -under_m / over_m) / ROOM_USED
    return Dangers(np.abs(np.degrees(state.rates[:, 0])) / SPIN_DEG_S, np.max(leaving, axis=0), height)

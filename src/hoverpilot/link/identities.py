"""Checks our reading of RealFlight's frames against the redundancy in its own states."""

from collections.abc import Sequence

import numpy as np

from hoverpilot.flight import FlightState, frames
from hoverpilot.link.state import FlightAxisState

# Median misses up to these are rounding and sampling; a swapped axis or sign is many times more.
TOLERANCES = {
    "body_velocity_m_s": 0.01,
    "position_derivative_m_s": 0.15,
    "euler_angles_deg": 0.5,
    "body_rates_deg_s": 5.0,
}


def frame_errors(states: Sequence[FlightAxisState]) -> dict[str, float]:
    """The median miss of each identity, over consecutive states."""
    flight = FlightState.concatenate([state.to_flight_state() for state in states])
    body = np.array([(s.m_velocityBodyU_MPS, s.m_velocityBodyV_MPS, s.m_velocityBodyW_MPS) for s in states])
    yaw_pitch_roll = np.radians([(-s.m_azimuth_DEG, s.m_inclination_DEG, s.m_roll_DEG) for s in states])
    from_angles = frames.from_euler_angles(yaw_pitch_roll)
    moved = np.flatnonzero(np.diff(flight.time_s) > 0)
    before, after = flight[moved], flight[moved + 1]
    dt = (after.time_s - before.time_s)[:, None]
    mean_velocity, mean_rates = (before.velocity + after.velocity) / 2, (before.rates + after.rates) / 2
    turned = frames.turn_between(before.quaternion, after.quaternion)
    misses = {
        "body_velocity_m_s": flight.to_body(flight.velocity) - body,
        "position_derivative_m_s": (after.position - before.position) / dt - mean_velocity,
        "euler_angles_deg": np.degrees(frames.turn_between(from_angles, flight.quaternion)),
        "body_rates_deg_s": np.degrees(turned / dt - mean_rates),
    }
    return {name: float(np.median(frames.norm(miss))) for name, miss in misses.items()}

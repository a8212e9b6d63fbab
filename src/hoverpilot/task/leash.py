"""The target of a catch: the aircraft drags it along, and it stays where the aircraft comes to rest."""

import numpy as np
from numpy.typing import NDArray

from hoverpilot.flight import Batch, FlightState
from hoverpilot.flight.frames import norm

LENGTH_M = 1.0
HOVER_M_S, HOVER_DEG = 3.0, 35.0  # a flight that begins past either is a catch
REST_M_S = 0.7
FAR_M = 4.0  # no policy has learnt to go further in one dash


def place_of(state: FlightState) -> Batch:
    """(n, 3) north, east and height, as a target is given."""
    return np.column_stack([state.position[:, :2], state.altitude_m])


def needs_catching(state: FlightState) -> NDArray[np.bool_]:
    return (norm(state.velocity) > HOVER_M_S) | (state.tilt > np.radians(HOVER_DEG))


def at_rest(state: FlightState) -> NDArray[np.bool_]:
    return (norm(state.velocity) < REST_M_S) & (state.tilt < np.radians(HOVER_DEG))


def pull(target: Batch, state: FlightState) -> Batch:
    """How far `target` must move to be within the leash's length of the aircraft."""
    away = place_of(state) - target
    return away * (1 - LENGTH_M / np.maximum(norm(away), LENGTH_M))[:, None]

"""What a reward can measure. A design gives each a weight, a power and a cap."""

import numpy as np

from hoverpilot.flight import Batch
from hoverpilot.flight.frames import norm
from hoverpilot.task.step import Step
from hoverpilot.task.termination import Boundary


def horizontal_error_m(step: Step) -> Batch:
    """Distance from the target over the ground."""
    return norm(step.position_error[:, :2])


def altitude_error_m(step: Step) -> Batch:
    """Distance above or below the target."""
    return np.abs(step.position_error[:, 2])


def tilt_deg(step: Step) -> Batch:
    """Angle between the nose and straight up."""
    return np.degrees(step.state.tilt)


def unsteadiness_deg(step: Step) -> Batch:
    """`tilt_deg`, plus the degrees that it spins in 0.4 s and that its nose swings in 0.1 s."""
    return np.degrees(step.state.tilt + 0.4 * spin_rad_s(step) + 0.1 * wobble_rad_s(step))


def boundary_proximity(step: Step, boundary: Boundary, margin_ratio: float | None = None) -> Batch:
    """Summed over the edges: 0 a margin away or more, rising as a square to 1 at the edge.

    The margin is `margin_ratio` times the edge's limit. If `params` has none, `env.boundary` gives it.
    """
    ratio = boundary.margin_ratio if margin_ratio is None else margin_ratio
    if not 0 < ratio <= 1:
        raise ValueError("margin_ratio must be over 0, and at most 1")
    total = np.zeros(len(step.state))
    for _, left, limit in boundary.edges_of(step):
        total += np.minimum(np.maximum(1 - left / (limit * ratio), 0.0), 1.0) ** 2
    return total


def spin_rad_s(step: Step) -> Batch:
    """Rate of turn about the fuselage, beyond what the routine asks."""
    return np.abs(step.spin_error)


def error_ahead_m(step: Step, seconds: float = 1.0) -> Batch:
    """Distance from the target over the ground, after `seconds` (by default 1) more at this velocity."""
    return norm((step.position_error + seconds * step.velocity_error)[:, :2])


def spin_near_target_rad_s(step: Step) -> Batch:
    """`spin_rad_s`, divided by 1 + `error_ahead_m`², so that rolling to stop a drift costs little."""
    return spin_rad_s(step) / (1 + error_ahead_m(step) ** 2)


def altitude_near_target_m(step: Step) -> Batch:
    """`altitude_error_m`. Above the target it is divided by 1 + `error_ahead_m`², as climbing helps."""
    under_m = step.position_error[:, 2]
    return np.maximum(under_m, -under_m / (1 + error_ahead_m(step) ** 2))


def sink_m_s(step: Step) -> Batch:
    """Speed at which it falls further below the target. Over an episode, it adds up to the height lost."""
    return np.maximum(step.velocity_error[:, 2], 0) * (step.position_error[:, 2] > 0)


def wobble_rad_s(step: Step) -> Batch:
    """Rate at which the nose swings."""
    return norm(step.state.rates[:, 1:])


def speed_m_s(step: Step) -> Batch:
    """Speed relative to the target, climb included."""
    return norm(step.velocity_error)


def stick_change(step: Step) -> Batch:
    """Length of the change in the four sticks since the step before."""
    return norm(step.action - step.memory.actions[:, 0])


def alive(step: Step) -> Batch:
    """1 at every step."""
    return np.ones(len(step.state))

"""What a policy can observe. Saved policies name these: add new ones, and never change an old one."""

import numpy as np

from hoverpilot.flight import GRAVITY, Batch
from hoverpilot.flight.frames import euler_angles
from hoverpilot.task.controls import to_unit
from hoverpilot.task.step import HISTORY, Step


def position_error_body(step: Step) -> Batch:
    """From the target to the aircraft, in the aircraft's own axes."""
    return step.state.to_body(step.position_error)


def error_integral_body(step: Step) -> Batch:
    """The leaky integral of the position error, which lets a policy cancel a steady, unseen push."""
    return step.state.to_body(step.memory.error_integral)


def spin_integral(step: Step) -> Batch:
    """The leaky integral of the spin, which lets a policy find the trim of a new aircraft's aileron."""
    return step.memory.spin_integral[:, None]


def velocity_body(step: Step) -> Batch:
    """Velocity relative to the target. To a policy that only holds, a moving target feels like wind."""
    return step.state.to_body(step.velocity_error)


def target_velocity_body(step: Step) -> Batch:
    """How fast the target moves."""
    return step.state.to_body(step.target_velocity)


def target_acceleration_body(step: Step) -> Batch:
    """The target's acceleration, which a routine gives 0.4 s early."""
    return step.state.to_body(step.target_acceleration)


def target_spin(step: Step) -> Batch:
    """The roll rate that is asked for, and how far the aircraft's is from it."""
    return np.stack([step.target_spin, step.spin_error], axis=1)


def gravity_body(step: Step) -> Batch:
    """The direction of gravity: (-1, 0, 0) in a hover."""
    return step.state.rotation[:, 2]


def body_rates(step: Step) -> Batch:
    """The roll, pitch and yaw rates, in rad/s."""
    return step.state.rates


def force_body(step: Step) -> Batch:
    """What an accelerometer reads, less the hover's 1 g along the nose."""
    return step.state.to_body(step.change_of("velocity") - (0, 0, GRAVITY)) - (GRAVITY, 0, 0)


def angular_acceleration(step: Step) -> Batch:
    """How fast the body rates change."""
    return step.change_of("rates")


def recent_actions(step: Step, count: int, every: int = 1) -> Batch:
    """`count` actions, newest first and `every` steps apart: what the servos have yet to deliver."""
    if every < 1 or not 0 <= (oldest := (count - 1) * every) <= HISTORY:
        raise ValueError(f"count and every must be 1 or more, and reach back at most {HISTORY} steps")
    earlier = step.memory.actions[:, every - 1 : oldest : every]
    actions = np.concatenate([step.action[:, None], earlier], axis=1)
    return to_unit(actions).reshape(len(actions), -1)


def realflight_position(step: Step) -> Batch:
    """X (east) and Y (north) from the target, and the altitude above ground."""
    north, east, _ = step.position_error.T
    return np.stack([east, north, step.state.altitude_m], axis=1)


def realflight_attitude(step: Step) -> Batch:
    """Roll, inclination and azimuth in degrees."""
    yaw, pitch, roll = euler_angles(step.state.rotation)
    return np.degrees(np.stack([roll, pitch, -yaw], axis=1))


def realflight_velocity(step: Step) -> Batch:
    """World U, V and W, which are north, east and down."""
    return step.state.velocity


def realflight_rates(step: Step) -> Batch:
    """Pitch, roll and yaw rate in degrees a second; yaw is positive to the left."""
    roll, pitch, yaw = step.state.rates.T
    return np.degrees(np.stack([pitch, roll, -yaw], axis=1))


CLASSIC = realflight_position, realflight_attitude, realflight_velocity, realflight_rates

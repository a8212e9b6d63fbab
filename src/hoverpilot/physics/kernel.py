"""The twin's equations of motion, compiled by numba. All in one file, as numba's cache tracks only one."""

import math
from typing import Any

import numba
import numpy as np

from hoverpilot.flight.state import AILERON, ELEVATOR, GRAVITY, RUDDER, THROTTLE
from hoverpilot.physics.conditions import GUST_TIME_S

SUBSTEP_S = 0.005
QUEUE = 64  # commands in transit: half a second of them, at the emulator's 125 Hz
ROLL, PITCH, YAW = range(3)
Record = Any  # one element of a structured array
Vector = tuple[float, float, float]

COMMAND = np.dtype([("arrives_s", float), ("sticks", float, 4)])

_OPTIONS = {"cache": True, "nogil": True, "error_model": "numpy", "fastmath": {"contract", "arcp", "afn"}}
# Without numba's runtime, which would count references at every array access. These allocate nothing.
# `_nrt` is private, and numba has no public switch for it.
_jit = numba.njit(**_OPTIONS, _nrt=False, forceinline=True)


@_jit
def _expo(stick: float, expo: float) -> float:
    return stick * (1 - expo + expo * stick * stick)


@_jit
def _motor_demand(throttle: float, a: Record) -> float:
    if a.throttle_sign < 0:
        return (1 - throttle) / (1 - a.hover_throttle)
    return throttle / a.hover_throttle


@_jit
def _rotate(w: float, x: float, y: float, z: float, vx: float, vy: float, vz: float) -> Vector:
    tx, ty, tz = 2 * (y * vz - z * vy), 2 * (z * vx - x * vz), 2 * (x * vy - y * vx)
    return vx + w * tx + y * tz - z * ty, vy + w * ty + z * tx - x * tz, vz + w * tz + x * ty - y * tx


@_jit
def _arrived(queue: np.ndarray, newest: int, start: float, h: float) -> tuple[float, float, float, float]:
    """The sticks, averaged over a substep. The average keeps a fit smooth in the delay."""
    aileron = elevator = throttle = rudder = 0.0
    until = start + h
    for age in range(QUEUE):
        command = queue[(newest - age) & (QUEUE - 1)]
        since = start if age == QUEUE - 1 else max(command.arrives_s, start)
        if since < until:
            share = (until - since) / h
            aileron += share * command.sticks[AILERON]
            elevator += share * command.sticks[ELEVATOR]
            throttle += share * command.sticks[THROTTLE]
            rudder += share * command.sticks[RUDDER]
            until = since
        if until <= start:
            break
    return aileron, elevator, throttle, rudder


@_jit
def _servo(position: float, stick: float, a: Record, gain: float, h: float) -> float:
    most = a.servo_rate * h
    return position + min(max(gain * (_expo(stick, a.expo) - position), -most), most)


@_jit
def _move(b: Record, a: Record, spool: float, h: float) -> None:
    """One semi-implicit Euler substep of the rigid body."""
    qw, qx, qy, qz = b.quaternion[0], b.quaternion[1], b.quaternion[2], b.quaternion[3]
    p, q, r = b.rates[ROLL], b.rates[PITCH], b.rates[YAW]
    north, east, down = b.velocity[0], b.velocity[1], b.velocity[2]
    air_north, air_east = north - b.wind[0] - b.gust[0], east - b.wind[1] - b.gust[1]
    u, v, w = _rotate(qw, -qx, -qy, -qz, air_north, air_east, down - b.wind[2] - b.gust[2])

    thrust = max(b.motor, 0.0) ** a.thrust_exponent
    blast = max(thrust + a.climb_gain * u * b.motor, 0.0)  # on the surfaces; the trims cancel the propeller
    roll = a.roll_authority * (blast * b.surfaces[ROLL] - thrust * _expo(a.aileron_trim, a.expo))
    pitch = -a.pitch_authority * (blast * b.surfaces[PITCH] - thrust * _expo(a.elevator_trim, a.expo))
    yaw = a.yaw_authority * (blast * b.surfaces[YAW] - thrust * _expo(a.rudder_trim, a.expo))

    # Drag, damping and weathervaning grow with the air over the surfaces.
    wash = b.motor + a.airspeed_gain * math.sqrt(u * u + v * v + w * w)
    v, w = wash * v, wash * w
    roll_damping = (a.roll_damping * wash + a.spin_drag * abs(p)) * p
    pitch_damping, yaw_damping = a.pitch_damping * wash * q, a.yaw_damping * wash * r

    forward = GRAVITY * thrust - a.axial_drag * u
    side = a.side_bias * thrust - a.side_drag * v - a.tail_lever_m * yaw + a.damping_lever_m * yaw_damping
    belly = (
        a.belly_bias * thrust - a.belly_drag * w + a.tail_lever_m * pitch - a.damping_lever_m * pitch_damping
    )
    # A held axis loses its force and its share of gravity, so nothing moves along it.
    _, gravity_side, gravity_belly = _rotate(qw, -qx, -qy, -qz, 0.0, 0.0, GRAVITY)
    side -= b.held[RUDDER] * (side + gravity_side)
    belly -= b.held[ELEVATOR] * (belly + gravity_belly)
    to_north, to_east, to_down = _rotate(qw, qx, qy, qz, forward, side, belly)
    b.velocity[0] = north + h * to_north
    b.velocity[1] = east + h * to_east
    b.velocity[2] = (down + h * (to_down + GRAVITY)) * (1 - b.held[THROTTLE])
    b.position[0] += h * (north + b.velocity[0]) / 2
    b.position[1] += h * (east + b.velocity[1]) / 2
    b.position[2] += h * (down + b.velocity[2]) / 2

    coupling = a.gyroscopic * b.motor - a.inertia_coupling * p
    # Euler's equations, for a body whose inertias in pitch and yaw differ.
    uneven = a.inertia_asymmetry * (a.gyroscopic * b.motor / (1 + abs(a.inertia_coupling)) - p)
    p += h * (roll - roll_damping - a.roll_coupling * q * r) - a.spool_torque * spool
    q += h * (pitch - pitch_damping - a.pitch_weathervane * w - (coupling + uneven) * r)
    r += h * (yaw - yaw_damping + a.yaw_weathervane * v + (coupling - uneven) * q)
    p, q, r = p * (1 - b.held[AILERON]), q * (1 - b.held[ELEVATOR]), r * (1 - b.held[RUDDER])
    dx, dy, dz = h * (p + b.rates[ROLL]) / 4, h * (q + b.rates[PITCH]) / 4, h * (r + b.rates[YAW]) / 4
    b.rates[ROLL], b.rates[PITCH], b.rates[YAW] = p, q, r

    qw, qx, qy, qz = (
        qw - qx * dx - qy * dy - qz * dz,
        qx + qw * dx + qy * dz - qz * dy,
        qy + qw * dy + qz * dx - qx * dz,
        qz + qw * dz + qx * dy - qy * dx,
    )
    unit = 1 / math.sqrt(qw * qw + qx * qx + qy * qy + qz * qz)
    b.quaternion[0], b.quaternion[1] = qw * unit, qx * unit
    b.quaternion[2], b.quaternion[3] = qy * unit, qz * unit


@_jit
def _fly(
    b: Record, a: Record, queue: np.ndarray, sticks: np.ndarray, late_s: float, dt: float, move: bool
) -> None:
    """Send `sticks`, then let `dt` pass. Without `move`, only the servos and the motor do."""
    arrives = max(b.time_s + a.delay_s + late_s, queue[b.newest].arrives_s)
    b.newest = (b.newest + 1) & (QUEUE - 1)
    queue[b.newest].arrives_s = arrives
    for control in range(4):
        queue[b.newest].sticks[control] = sticks[control]
    substeps = max(1, math.ceil(dt / SUBSTEP_S - 1e-9))
    h = dt / substeps
    servo_gain, motor_gain = 1 - math.exp(-h / a.servo_lag_s), 1 - math.exp(-h / a.motor_lag_s)
    for _ in range(substeps):
        aileron, elevator, throttle, rudder = _arrived(queue, b.newest, b.time_s, h)
        b.surfaces[ROLL] = _servo(b.surfaces[ROLL], aileron, a, servo_gain, h)
        b.surfaces[PITCH] = _servo(b.surfaces[PITCH], elevator, a, servo_gain, h)
        b.surfaces[YAW] = _servo(b.surfaces[YAW], rudder, a, servo_gain, h)
        spool = motor_gain * (_motor_demand(throttle, a) - b.motor)
        b.motor += spool
        if move:
            _move(b, a, spool, h)
        b.time_s += h


@_jit
def _settle(b: Record, a: Record, queue: np.ndarray, sticks: np.ndarray) -> None:
    b.surfaces[ROLL] = _expo(sticks[AILERON], a.expo)
    b.surfaces[PITCH] = _expo(sticks[ELEVATOR], a.expo)
    b.surfaces[YAW] = _expo(sticks[RUDDER], a.expo)
    b.motor = _motor_demand(sticks[THROTTLE], a)
    queue[b.newest].arrives_s = -np.inf
    for control in range(4):
        queue[b.newest].sticks[control] = sticks[control]


@_jit
def settle(
    bodies: np.ndarray, aircraft: np.ndarray, queues: np.ndarray, rows: np.ndarray, sticks: np.ndarray
) -> None:
    """Put the servos and motors of `rows` where long-held `sticks` would leave them."""
    for index, row in enumerate(rows):
        _settle(bodies[row], aircraft[row], queues[row], sticks[index])


@_jit
def advance(
    bodies: np.ndarray,
    aircraft: np.ndarray,
    queues: np.ndarray,
    sticks: np.ndarray,
    noise: np.ndarray,
    dt: float,
) -> None:
    """Fly every aircraft for `dt`. `noise` is (n, 4), uniform in 0..1: three for gusts, one for jitter."""
    fade = math.exp(-dt / GUST_TIME_S)
    kick = math.sqrt(12 * (1 - fade * fade))
    for row in range(len(bodies)):
        b = bodies[row]
        for axis in range(3):
            b.gust[axis] = fade * b.gust[axis] + kick * b.gust_m_s * (noise[row, axis] - 0.5)
        _fly(b, aircraft[row], queues[row], sticks[row], b.jitter_s * noise[row, 3], dt, True)


@numba.njit(**_OPTIONS)
def predict(
    starts: np.ndarray, aircraft: np.ndarray, sticks: np.ndarray, dts: np.ndarray, lead: int
) -> np.ndarray:
    """Fly recorded `sticks` (segments, steps, 4); the first `lead` steps only bring the servos up to date.

    Returns (segments, steps - lead, 10): velocity, rates and quaternion.
    """
    segments, steps = dts.shape
    result = np.empty((segments, steps - lead, 10))
    bodies, queue, a = starts.copy(), np.zeros(QUEUE, dtype=COMMAND), aircraft[0]
    for row in range(segments):
        b = bodies[row]
        _settle(b, a, queue, sticks[row, 0])
        for step in range(steps):
            _fly(b, a, queue, sticks[row, step], 0.0, dts[row, step], step >= lead)
            if step >= lead:
                for axis in range(3):
                    result[row, step - lead, axis] = b.velocity[axis]
                    result[row, step - lead, 3 + axis] = b.rates[axis]
                for part in range(4):
                    result[row, step - lead, 6 + part] = b.quaternion[part]
    return result

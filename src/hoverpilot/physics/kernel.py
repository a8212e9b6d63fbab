"""The twin's equations of motion, compiled by numba. All in one file, as numba's cache tracks only one.

Aircraft fly in blocks that hold each quantity side by side. A loop over `i` with no call and no branch in it
then compiles to vector instructions.
"""

import math
from typing import Any

import numba
import numpy as np

from hoverpilot.flight.state import AILERON, ELEVATOR, GRAVITY, RUDDER, THROTTLE
from hoverpilot.physics.aircraft import PARAMETERS
from hoverpilot.physics.conditions import GUST_TIME_S
from hoverpilot.physics.expo import after_stall, deflection_for
from hoverpilot.physics.starts import BODY

SUBSTEP_S = 0.005
QUEUE = 64  # commands in transit: half a second of them, at the emulator's 125 Hz
LANES = 32  # aircraft in a block
ROLL, PITCH, YAW = range(3)
Record = Any  # one element of a structured array
Vector = tuple[float, float, float]

_WORK_NUMBERS = ("h", "until", "servo_gain", "motor_gain")
_WORK = np.dtype([("sticks", float, 4), *((name, float) for name in _WORK_NUMBERS)])
_FIELDS = {name: part[name] for part in (BODY, PARAMETERS, _WORK) for name in part.names or ()}
BLOCK = np.dtype([(name, float, (*field.shape, LANES)) for name, field in _FIELDS.items()])
COMMAND = np.dtype([("arrives_s", float, LANES), ("sticks", float, (4, LANES))])
_BODY_SIZE, _PARAMETERS_SIZE = BODY.itemsize // 8, PARAMETERS.itemsize // 8
_CHANGING = BODY.fields["wind"][1] // 8  # type: ignore[index]  # a body's values before this one


def _can_cache() -> bool:
    """Not where both the install and the home folder are read-only. Each start then compiles anew."""
    try:
        numba.njit(cache=True)(_can_cache)
    except RuntimeError:
        return False
    return True


_OPTIONS = {
    "cache": _can_cache(),
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"contract", "arcp", "afn"},
}
# Without numba's runtime, which would count references at every array access. These allocate nothing.
# `_nrt` is private, and numba has no public switch for it.
_jit = numba.njit(**_OPTIONS, _nrt=False, forceinline=True)
_loop = numba.njit(**_OPTIONS, _nrt=False)


@_jit
def _exp(x: float) -> float:
    """Within 1e-9. The library's would stop the loop from becoming vectors."""
    x = max(x, -40.0) / 64
    y = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720 + x / 5040))))))
    for _ in range(6):
        y *= y
    return y


@_jit
def _power(x: float, exponent: float) -> float:
    """As `_exp`, from a twentieth of the hover's motor speed to twenty times it."""
    root = math.sqrt(math.sqrt(max(x, 0.0)))
    z = (root - 1) / (root + 1)
    s = z * z
    atanh = z * (
        1 + s * (1 / 3 + s * (1 / 5 + s * (1 / 7 + s * (1 / 9 + s * (1 / 11 + s * (1 / 13 + s / 15))))))
    )
    return _exp(8 * atanh * exponent) * (x > 0)


_expo, _after_stall = _jit(deflection_for), _jit(after_stall)


@_jit
def _motor_demand(throttle: float, hover_throttle: float, sign: float) -> float:
    closed = 1.0 * (sign < 0)
    return (throttle - closed) / (hover_throttle - closed)


@_jit
def _rotate(w: float, x: float, y: float, z: float, vx: float, vy: float, vz: float) -> Vector:
    tx, ty, tz = 2 * (y * vz - z * vy), 2 * (z * vx - x * vz), 2 * (x * vy - y * vx)
    return vx + w * tx + y * tz - z * ty, vy + w * ty + z * tx - x * tz, vz + w * tz + x * ty - y * tx


@_jit
def _attached(stall_m_s: float, crossflow_m_s: float) -> float:
    """The share of the wing that has not stalled: a half where the two speeds are equal."""
    return stall_m_s**4 / (stall_m_s**4 + crossflow_m_s**4 + 1e-9)


@_jit
def _receive(b: Record, count: int, queue: np.ndarray, newest: int) -> None:
    """The sticks, averaged over a substep. The average keeps a fit smooth in the delay."""
    for i in range(count):
        b.until[i] = b.time_s[i] + b.h[i]
        for control in range(4):
            b.sticks[control, i] = 0.0
    for age in range(QUEUE):
        command, waiting = queue[(newest - age) & (QUEUE - 1)], 0
        for i in range(count):
            arrives_s = -np.inf if age == QUEUE - 1 else command.arrives_s[i]
            since = min(max(arrives_s, b.time_s[i]), b.until[i])
            share, b.until[i] = (b.until[i] - since) / b.h[i], since
            for control in range(4):
                b.sticks[control, i] += share * command.sticks[control, i]
            waiting += since > b.time_s[i]
        if not waiting:
            break


@_jit
def _actuate(b: Record, i: int) -> float:
    """One substep of the servos and the motor. Returns the motor's change."""
    most = b.servo_rate[i] * b.h[i]
    for axis in range(3):
        wanted = _expo(b.sticks[RUDDER if axis == YAW else axis, i], b.expo[i])
        b.surfaces[axis, i] += min(max(b.servo_gain[i] * (wanted - b.surfaces[axis, i]), -most), most)
    demand = _motor_demand(b.sticks[THROTTLE, i], b.hover_throttle[i], b.throttle_sign[i])
    spool = b.motor_gain[i] * (demand - b.motor[i])
    b.motor[i] += spool
    b.time_s[i] += b.h[i]
    return spool


@_jit
def _move(b: Record, i: int, spool: float) -> None:
    """One semi-implicit Euler substep of the rigid body."""
    h, motor, expo = b.h[i], b.motor[i], b.expo[i]
    qw, qx, qy, qz = b.quaternion[0, i], b.quaternion[1, i], b.quaternion[2, i], b.quaternion[3, i]
    p, q, r = b.rates[ROLL, i], b.rates[PITCH, i], b.rates[YAW, i]
    north, east, down = b.velocity[0, i], b.velocity[1, i], b.velocity[2, i]
    air_north, air_east = north - b.wind[0, i] - b.gust[0, i], east - b.wind[1, i] - b.gust[1, i]
    u, v, w = _rotate(qw, -qx, -qy, -qz, air_north, air_east, down - b.wind[2, i] - b.gust[2, i])

    thrust = _power(motor, b.thrust_exponent[i])
    blast = max(thrust + b.climb_gain[i] * u * motor, 0.0)  # on the surfaces; the trims cancel the propeller
    ahead = max(u, 0.0)
    on_wing = blast + b.aileron_airspeed_gain[i] * ahead * ahead
    on_tail = blast + b.tail_airspeed_gain[i] * ahead * ahead
    roll = b.roll_authority[i] * (on_wing * b.surfaces[ROLL, i] - thrust * _expo(b.aileron_trim[i], expo))
    elevator = _after_stall(b.surfaces[PITCH, i], b.elevator_stall[i])
    elevator_trim = _after_stall(_expo(b.elevator_trim[i], expo), b.elevator_stall[i])
    pitch = -b.pitch_authority[i] * (on_tail * elevator - thrust * elevator_trim)
    rudder = _after_stall(b.surfaces[YAW, i], b.rudder_stall[i])
    rudder_trim = _after_stall(_expo(b.rudder_trim[i], expo), b.rudder_stall[i])
    yaw = b.yaw_authority[i] * (on_tail * rudder - thrust * rudder_trim)

    # Drag, damping and weathervaning grow with the air over the surfaces.
    wash = motor + b.airspeed_gain[i] * math.sqrt(u * u + v * v + w * w)
    stream = b.tail_stability_gain[i] * ahead
    tail_wash = wash + stream
    roll_damping = (b.roll_damping[i] * wash + b.wing_damping[i] * ahead + b.spin_drag[i] * abs(p)) * p
    pitch_damping, yaw_damping = b.pitch_damping[i] * tail_wash * q, b.yaw_damping[i] * tail_wash * r
    pitch_vane, yaw_vane = b.pitch_weathervane[i] * tail_wash * w, b.yaw_weathervane[i] * tail_wash * v
    fin = yaw - yaw_damping + yaw_vane

    # Lift is at right angles to the airflow: b.wing_lift × u × w towards the canopy, and × w² forwards.
    lift = b.wing_lift[i] * _attached(ahead * b.stall_rad[i], w) * w
    lever, damping_lever = b.tail_lever_m[i], b.damping_lever_m[i]
    forward = GRAVITY * thrust - (b.axial_drag[i] + b.square_drag[i] * abs(u)) * u + lift * w
    side = b.side_bias[i] * thrust - b.side_drag[i] * wash * v - lever * yaw + damping_lever * yaw_damping
    belly = b.belly_bias[i] * thrust - b.belly_drag[i] * wash * w - lift * ahead
    belly += lever * pitch - damping_lever * pitch_damping
    # The tail's force in the free stream, without which a deflected surface would drive the aircraft on.
    side -= lever * b.yaw_weathervane[i] * stream * v
    belly -= lever * b.pitch_weathervane[i] * stream * w
    # A held axis loses its force and its share of gravity, so nothing moves along it.
    _, gravity_side, gravity_belly = _rotate(qw, -qx, -qy, -qz, 0.0, 0.0, GRAVITY)
    side -= b.held[RUDDER, i] * (side + gravity_side)
    belly -= b.held[ELEVATOR, i] * (belly + gravity_belly)
    to_north, to_east, to_down = _rotate(qw, qx, qy, qz, forward, side, belly)
    b.velocity[0, i] = north + h * to_north
    b.velocity[1, i] = east + h * to_east
    b.velocity[2, i] = (down + h * (to_down + GRAVITY)) * (1 - b.held[THROTTLE, i])
    b.position[0, i] += h * (north + b.velocity[0, i]) / 2
    b.position[1, i] += h * (east + b.velocity[1, i]) / 2
    b.position[2, i] += h * (down + b.velocity[2, i]) / 2

    gyroscopic, inertia = b.gyroscopic[i] * motor, b.inertia_coupling[i]
    coupling = gyroscopic - inertia * p
    # Euler's equations, for a body whose inertias in pitch and yaw differ.
    uneven = b.inertia_asymmetry[i] * (gyroscopic / (1 + abs(inertia)) - p)
    rolling = roll + b.fin_roll[i] * fin - roll_damping - b.roll_coupling[i] * q * r
    p += h * rolling - b.spool_torque[i] * spool
    q += h * (pitch - pitch_damping - pitch_vane - (coupling + uneven) * r)
    r += h * (fin + b.aileron_yaw[i] * roll + (coupling - uneven) * q)
    p, q, r = p * (1 - b.held[AILERON, i]), q * (1 - b.held[ELEVATOR, i]), r * (1 - b.held[RUDDER, i])
    dx = h * (p + b.rates[ROLL, i]) / 4
    dy = h * (q + b.rates[PITCH, i]) / 4
    dz = h * (r + b.rates[YAW, i]) / 4
    b.rates[ROLL, i], b.rates[PITCH, i], b.rates[YAW, i] = p, q, r

    qw, qx, qy, qz = (
        qw - qx * dx - qy * dy - qz * dz,
        qx + qw * dx + qy * dz - qz * dy,
        qy + qw * dy + qz * dx - qx * dz,
        qz + qw * dz + qx * dy - qy * dx,
    )
    unit = 1 / math.sqrt(qw * qw + qx * qx + qy * qy + qz * qz)
    b.quaternion[0, i], b.quaternion[1, i] = qw * unit, qx * unit
    b.quaternion[2, i], b.quaternion[3, i] = qy * unit, qz * unit


@_loop
def _fly(b: Record, count: int, queue: np.ndarray, newest: int, longest_s: float, move: bool) -> None:
    """Let each aircraft's `h` pass. Without `move`, only the servos and the motor do."""
    substeps = max(1, math.ceil(longest_s / SUBSTEP_S - 1e-9))
    for i in range(count):
        h = b.h[i] = b.h[i] / substeps
        b.servo_gain[i], b.motor_gain[i] = 1 - _exp(-h / b.servo_lag_s[i]), 1 - _exp(-h / b.motor_lag_s[i])
    for _ in range(substeps):
        _receive(b, count, queue, newest)
        if move:
            for i in range(count):
                _move(b, i, _actuate(b, i))
        else:
            for i in range(count):
                _actuate(b, i)


@_jit
def _send(b: Record, i: int, queue: np.ndarray, newest: int, sticks: np.ndarray, late_s: float) -> None:
    before = queue[(newest - 1) & (QUEUE - 1)].arrives_s[i]
    queue[newest].arrives_s[i] = max(b.time_s[i] + b.delay_s[i] + late_s, before)
    for control in range(4):
        queue[newest].sticks[control, i] = sticks[control]


@_loop
def settle(
    bodies: np.ndarray,
    aircraft: np.ndarray,
    queues: np.ndarray,
    newest: int,
    rows: np.ndarray,
    sticks: np.ndarray,
) -> None:
    """Put the servos and motors of `rows` where long-held `sticks` would leave them."""
    for index, row in enumerate(rows):
        body, a, command = bodies[row], aircraft[row], queues[row // LANES, newest]
        for axis, control in enumerate((AILERON, ELEVATOR, RUDDER)):
            body.surfaces[axis] = _expo(sticks[index, control], a.expo)
        body.motor = _motor_demand(sticks[index, THROTTLE], a.hover_throttle, a.throttle_sign)
        command.arrives_s[row % LANES] = -np.inf
        for control in range(4):
            command.sticks[control, row % LANES] = sticks[index, control]


@_loop
def advance(
    bodies: np.ndarray,
    aircraft: np.ndarray,
    queues: np.ndarray,
    newest: int,
    block: np.ndarray,
    table: np.ndarray,
    sticks: np.ndarray,
    noise: np.ndarray,
    dt: np.ndarray,
    move: bool,
) -> None:
    """Send `sticks` as command number `newest`, and fly each aircraft for its `dt`.

    `bodies` and `aircraft` are records as plain numbers, and `table` is `block` likewise.
    `noise` is (n, 4), uniform in 0..1: three for gusts, one for jitter.
    """
    b = block[0]
    for first in range(0, len(bodies), LANES):
        count, queue, longest_s = min(LANES, len(bodies) - first), queues[first // LANES], 0.0
        for i in range(count):
            for value in range(_BODY_SIZE):
                table[value * LANES + i] = bodies[first + i, value]
            for value in range(_PARAMETERS_SIZE):
                table[(_BODY_SIZE + value) * LANES + i] = aircraft[first + i, value]
            b.h[i], longest_s = dt[first + i], max(longest_s, dt[first + i])
        fade = math.exp(-longest_s / GUST_TIME_S)
        kick = math.sqrt(12 * (1 - fade * fade))
        for i in range(count):
            for axis in range(3):
                draw = noise[first + i, axis] - 0.5
                b.gust[axis, i] = fade * b.gust[axis, i] + kick * b.gust_m_s[i] * draw
            _send(b, i, queue, newest, sticks[first + i], b.jitter_s[i] * noise[first + i, 3])
        _fly(b, count, queue, newest, longest_s, move)
        for i in range(count):
            for value in range(_CHANGING):
                bodies[first + i, value] = table[value * LANES + i]

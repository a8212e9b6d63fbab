"""The trainer's aircraft, as RealFlight would report it."""

import math
from array import array
from collections.abc import Sequence

from hoverpilot.emulator.trainer import Trainer
from hoverpilot.flight import GRAVITY
from hoverpilot.link import FlightAxisState

AIRFIELD_X_M, AIRFIELD_Y_M, AIRFIELD_ELEVATION_M = 1419.5, -863.8, 1186.3
NOT_FITTED = -1.0
BATTERY_MAH = 3850.0


def report(
    trainer: Trainer,
    *,
    time_s: float,
    speed: float,
    transmitter: tuple[float, ...],
    flags: bool,
    locked: bool,
    active: bool,
    reset: bool,
) -> FlightAxisState:
    (north, east, down), velocity, (w, x, y, z), (roll_rate, pitch_rate, yaw_rate) = trainer.motion
    nose = (1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y))
    wing = (2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x))
    belly = (2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y))

    def to_body(world: Sequence[float]) -> list[float]:
        return [a[0] * world[0] + a[1] * world[1] + a[2] * world[2] for a in (nose, wing, belly)]

    acceleration, wind = trainer.acceleration, trainer.wind
    # RealFlight keeps these as float32, which is a tenth of a millimetre this far from zero.
    coarse = array("f", (
        -math.degrees(math.atan2(nose[1], nose[0])),
        math.degrees(math.atan2(-nose[2], math.hypot(nose[0], nose[1]))),
        math.degrees(math.atan2(wing[2], belly[2])),
        y, x, -z, w,
        AIRFIELD_X_M + east, AIRFIELD_Y_M + north,
        *velocity,
        *to_body(velocity),
        *acceleration,
        *to_body((acceleration[0], acceleration[1], acceleration[2] - GRAVITY)),
        wind[1], wind[0], wind[2],
    ))  # fmt: skip
    numbers = (
        time_s, speed,
        math.dist(velocity, wind), AIRFIELD_ELEVATION_M - down, -down, math.hypot(velocity[0], velocity[1]),
        math.degrees(pitch_rate), math.degrees(roll_rate), -math.degrees(yaw_rate),
        *coarse,
        *[NOT_FITTED] * 4,  # propeller and rotor speed, volts, amps
        NOT_FITTED if trainer.charge is None else BATTERY_MAH * trainer.charge,
        NOT_FITTED,  # fuel
    )  # fmt: skip
    return FlightAxisState(  # type: ignore[misc]
        transmitter,
        *numbers,  # type: ignore[arg-type]
        m_isLocked=locked,
        m_hasLostComponents=flags and trainer.wrecked,
        m_anEngineIsRunning=flags and not trainer.wrecked,
        m_isTouchingGround=flags and trainer.on_ground,
        m_flightAxisControllerIsActive=active,
        m_currentAircraftStatus="CAS-FLYING",
        m_resetButtonHasBeenPressed=flags and reset,
    )

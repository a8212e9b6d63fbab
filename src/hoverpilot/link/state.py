"""RealFlight's own view of an aircraft and its sticks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hoverpilot.flight import FlightState
from hoverpilot.link.channels import CENTRED, Channels

CHANNELS = 12


@dataclass(frozen=True)
class RFControlAction:
    """Surfaces from -1 to 1 (positive: roll right, nose down, nose right); throttle from 0 to 1."""

    aileron: float = 0.0
    elevator: float = 0.0
    throttle: float = 0.0
    rudder: float = 0.0

    def to_channels(self, others: Channels = CENTRED) -> list[float]:
        """All twelve channels, clipped to 0..1."""
        sticks = (self.aileron + 1) / 2, (self.elevator + 1) / 2, self.throttle, (self.rudder + 1) / 2
        if any(map(math.isnan, sticks)):
            raise ValueError(f"The action holds NaN: {self}")
        first = [0.0 if x < 0 else 1.0 if x > 1 else float(x) for x in sticks]
        return first + others.values(first)

    @classmethod
    def from_channels(cls, channels: Sequence[float]) -> "RFControlAction":
        aileron, elevator, throttle, rudder = (min(max(value, 0.0), 1.0) for value in channels[:4])
        return cls(2 * aileron - 1, 2 * elevator - 1, throttle, 2 * rudder - 1)


@dataclass(slots=True)
class FlightAxisState:
    """One reply. The fields are the wire's tags with `_` for `-`, in the wire's order."""

    m_channelValues_0to1: tuple[float, ...]  # the human's transmitter, not an echo of ours
    m_currentPhysicsTime_SEC: float
    m_currentPhysicsSpeedMultiplier: float
    m_airspeed_MPS: float
    m_altitudeASL_MTR: float
    m_altitudeAGL_MTR: float
    m_groundspeed_MPS: float
    m_pitchRate_DEGpSEC: float
    m_rollRate_DEGpSEC: float
    m_yawRate_DEGpSEC: float
    m_azimuth_DEG: float
    m_inclination_DEG: float
    m_roll_DEG: float
    m_orientationQuaternion_X: float
    m_orientationQuaternion_Y: float
    m_orientationQuaternion_Z: float
    m_orientationQuaternion_W: float
    m_aircraftPositionX_MTR: float
    m_aircraftPositionY_MTR: float
    m_velocityWorldU_MPS: float
    m_velocityWorldV_MPS: float
    m_velocityWorldW_MPS: float
    m_velocityBodyU_MPS: float
    m_velocityBodyV_MPS: float
    m_velocityBodyW_MPS: float
    m_accelerationWorldAX_MPS2: float
    m_accelerationWorldAY_MPS2: float
    m_accelerationWorldAZ_MPS2: float
    m_accelerationBodyAX_MPS2: float
    m_accelerationBodyAY_MPS2: float
    m_accelerationBodyAZ_MPS2: float
    m_windX_MPS: float
    m_windY_MPS: float
    m_windZ_MPS: float
    m_propRPM: float
    m_heliMainRotorRPM: float
    m_batteryVoltage_VOLTS: float
    m_batteryCurrentDraw_AMPS: float
    m_batteryRemainingCapacity_MAH: float
    m_fuelRemaining_OZ: float
    m_isLocked: bool
    m_hasLostComponents: bool
    m_anEngineIsRunning: bool
    m_isTouchingGround: bool
    m_flightAxisControllerIsActive: bool
    m_currentAircraftStatus: str
    m_resetButtonHasBeenPressed: bool

    @property
    def position(self) -> tuple[float, float, float]:
        """North, east, down."""
        return self.m_aircraftPositionY_MTR, self.m_aircraftPositionX_MTR, -self.m_altitudeASL_MTR

    @property
    def velocity(self) -> tuple[float, float, float]:
        """North, east, down."""
        return self.m_velocityWorldU_MPS, self.m_velocityWorldV_MPS, self.m_velocityWorldW_MPS

    @property
    def quaternion(self) -> tuple[float, float, float, float]:
        """w, x, y, z, from body to north-east-down."""
        return (
            self.m_orientationQuaternion_W,
            self.m_orientationQuaternion_Y,
            self.m_orientationQuaternion_X,
            -self.m_orientationQuaternion_Z,
        )

    @property
    def rates(self) -> tuple[float, float, float]:
        """Roll, pitch and yaw in rad/s, right-handed."""
        return (
            math.radians(self.m_rollRate_DEGpSEC),
            math.radians(self.m_pitchRate_DEGpSEC),
            -math.radians(self.m_yawRate_DEGpSEC),
        )

    def to_flight_state(self) -> FlightState:
        """A batch of one."""
        w, x, y, z = self.quaternion
        size = math.hypot(w, x, y, z)
        rotation = w / size, x / size, y / size, z / size
        time_s, altitude_m = self.m_currentPhysicsTime_SEC, self.m_altitudeAGL_MTR
        wind = self.m_windY_MPS, self.m_windX_MPS, self.m_windZ_MPS
        values = time_s, *self.position, *self.velocity, *rotation, *self.rates, altitude_m, *wind
        row = np.array([values], float)
        lost = np.array([self.m_hasLostComponents], bool)
        return FlightState(
            row[:, 0], row[:, 1:4], row[:, 4:7], row[:, 7:11], row[:, 11:14], row[:, 14], lost, row[:, 15:]
        )

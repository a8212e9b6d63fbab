"""Where twin episodes begin."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from hoverpilot.flight import CONTROLS, Batch, frames
from hoverpilot.flight.state import AILERON, ELEVATOR, RUDDER, THROTTLE
from hoverpilot.physics.aircraft import Aircraft, Parameters, as_records
from hoverpilot.physics.conditions import Conditions, draw_aircraft

BODY = np.dtype(
    [
        ("time_s", float),
        ("position", float, 3),
        ("velocity", float, 3),
        ("quaternion", float, 4),
        ("rates", float, 3),
        ("surfaces", float, 3),  # deflections after expo, by axis
        ("motor", float),  # 1 in a hover
        ("gust", float, 3),
        ("wind", float, 3),  # the kernel changes nothing from here on
        ("gust_m_s", float),
        ("jitter_s", float),
        ("held", float, 4),  # by control: 1 where the trainer holds that control's axis still
    ]
)
CATCH_HEIGHT_M, CATCH_M_S, CATCH_DEG_S = 100.0, 15.0, 90.0
FALLING = 0.2  # the share of catches that fall, at up to half that speed, where the rest fly


@dataclass(frozen=True)
class Starts:
    """Aircraft that are ready to be placed, as the kernel's records."""

    bodies: np.ndarray
    aircraft: np.ndarray

    def __len__(self) -> int:
        return len(self.bodies)

    def __getitem__(self, rows: slice) -> "Starts":
        return Starts(self.bodies[rows], self.aircraft[rows])


def upright(
    parameters: Parameters, position: Batch, heading: float, controls: Collection[str] = CONTROLS
) -> Starts:
    """One aircraft exactly as given, nose-up and at rest."""
    body = np.zeros(1, dtype=BODY)
    body["position"], body["quaternion"] = position, frames.nose_up(np.array([heading]))
    body["held"] = [name not in controls for name in CONTROLS]
    return Starts(body, as_records(parameters))


def draw_starts(
    aircraft: Aircraft,
    conditions: Conditions,
    around: Batch,
    controls: Collection[str],
    count: int,
    rng: np.random.Generator,
) -> Starts:
    """Random starts near `around`. Nothing is off along an axis whose control the pilot lacks."""
    free = np.array([name in controls for name in CONTROLS])
    level = frames.nose_up(rng.uniform(-np.pi, np.pi, count))
    severity = rng.uniform(conditions.mildest, 1, count)

    def in_ball(radius: float) -> Batch:
        direction = rng.normal(size=(count, 3))
        length = radius * severity * rng.random(count) ** (1 / 3) / frames.norm(direction)
        in_body = direction * length[:, None] * free[[THROTTLE, RUDDER, ELEVATOR]]
        return np.einsum("nij,nj->ni", frames.rotation_matrix(level), in_body)

    def in_circle(radius: Batch) -> Batch:
        angle = rng.uniform(-np.pi, np.pi, count)
        return np.stack([np.cos(angle), np.sin(angle)], axis=1) * radius[:, None]

    tilt = np.zeros((count, 3))
    tilt[:, 1:] = in_circle(np.radians(conditions.tilt_deg) * severity * np.sqrt(rng.random(count)))
    strength = severity if conditions.windy is None else rng.random(count) < conditions.windy
    wind = strength * rng.uniform(*conditions.disturbance.wind_m_s, count)

    bodies = np.zeros(count, dtype=BODY)
    bodies["position"] = around + in_ball(conditions.offset_m)
    bodies["velocity"] = in_ball(conditions.speed_m_s)
    tilt *= free[[AILERON, ELEVATOR, RUDDER]]
    bodies["quaternion"] = frames.multiply(level, frames.from_rotation_vector(tilt))
    spin = np.radians(conditions.spin_deg_s) * severity * rng.uniform(-1, 1, count)
    bodies["rates"][:, 0] = spin * free[AILERON]
    bodies["wind"][:, :2] = in_circle(wind)
    bodies["gust_m_s"] = wind * conditions.disturbance.gust_ratio
    bodies["jitter_s"] = conditions.disturbance.jitter_s
    bodies["held"] = ~free
    return Starts(bodies, draw_aircraft(aircraft, conditions, count, rng))


def draw_catches(count: int, rng: np.random.Generator) -> dict[str, Batch]:
    """The motion of aircraft that are high up, in every attitude alike. The keys are those of a body."""
    quaternion = rng.normal(size=(count, 4))
    quaternion /= frames.norm(quaternion)[:, None]
    falling = rng.random((count, 1)) < FALLING
    direction = np.where(falling, (0, 0, 1), frames.rotation_matrix(quaternion)[:, :, 0])
    direction += rng.normal(scale=0.12, size=(count, 3))
    speed = CATCH_M_S * np.where(falling, rng.uniform(0, 0.5, (count, 1)), rng.uniform(0.3, 1, (count, 1)))
    return {
        "position": np.tile((0.0, 0.0, -CATCH_HEIGHT_M), (count, 1)),
        "velocity": direction / frames.norm(direction)[:, None] * speed,
        "quaternion": quaternion,
        "rates": np.radians(CATCH_DEG_S) * rng.uniform(-1, 1, (count, 3)),
    }

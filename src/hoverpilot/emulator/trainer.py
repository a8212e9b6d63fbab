"""The Airplane Hover Trainer: fly, crash, lie there, be put back."""

import math
import random
from collections import deque
from collections.abc import Callable, Sequence

from hoverpilot.emulator.settings import Quirks
from hoverpilot.flight import GRAVITY
from hoverpilot.physics.conditions import GUST_TIME_S, Disturbance
from hoverpilot.physics.single import Motion, Physics

SPAWN_HEIGHT_M = 2.0
RADIUS_M = 6.0
FLOOR_M = 0.2
WRECK_HEIGHT_M = 0.15
SLIDE_M_S = 1.5
SLIDE_TIME_S = 3.0
STILL = (0.0, 0.0, 0.0)


class Trainer:
    """`report` hears of each "spawn" and "crash"."""

    def __init__(
        self,
        physics: Physics,
        quirks: Quirks,
        disturbance: Disturbance,
        rng: random.Random,
        report: Callable[[str], None],
    ) -> None:
        self._physics, self._quirks, self._disturbance = physics, quirks, disturbance
        self._rng, self._report = rng, report
        self._centre = (0.0, 0.0)
        self.wrecked = False
        self.spawn()

    def spawn(self) -> None:
        if self.wrecked and self._quirks.spawn_above_wreck:
            self._centre = self.motion.position[0], self.motion.position[1]
        self._physics.spawn((*self._centre, -SPAWN_HEIGHT_M), self._rng.uniform(-math.pi, math.pi))
        self.motion: Motion = self._physics.motion()._replace(velocity=STILL, rates=STILL)
        self.acceleration: Sequence[float] = STILL
        self.wrecked = False
        self._age_s = self._resting_s = 0.0
        self._sticks: Sequence[float] = (0.0, 0.0, self._physics.hover_throttle, 0.0)
        self._in_transit: deque[tuple[float, Sequence[float]]] = deque()
        self._delay_s = self._rng.uniform(*self._disturbance.extra_delay_s)
        speed, bearing = self._rng.uniform(*self._disturbance.wind_m_s), self._rng.uniform(-math.pi, math.pi)
        self._mean_wind = (speed * math.cos(bearing), speed * math.sin(bearing), 0.0)
        self._gust_m_s = speed * self._disturbance.gust_ratio
        self.wind: Sequence[float] = self._mean_wind
        self._report("spawn")

    @property
    def on_ground(self) -> bool:
        return -self.motion.position[2] <= WRECK_HEIGHT_M

    def advance(self, sticks: Sequence[float], dt: float) -> None:
        before = self.motion.velocity
        if not self.wrecked:
            self._fly(sticks, dt)
        elif self._resting_s >= self._quirks.reset_delay_s and self.on_ground:
            self.spawn()
            return
        else:
            self._fall_and_slide(dt)
        self.acceleration = [
            (now - then) / dt for now, then in zip(self.motion.velocity, before, strict=True)
        ]

    def _fly(self, sticks: Sequence[float], dt: float) -> None:
        late_s = self._delay_s + self._disturbance.jitter_s * self._rng.random()
        self._in_transit.append((self._age_s + late_s, sticks))
        while self._in_transit and self._in_transit[0][0] <= self._age_s + dt / 2:
            self._sticks = self._in_transit.popleft()[1]
        self._age_s += dt
        if self._gust_m_s:
            fade = math.exp(-dt / GUST_TIME_S)
            kick = self._gust_m_s * math.sqrt(1 - fade**2)
            self.wind = [
                mean + fade * (now - mean) + self._rng.gauss(0, kick)
                for now, mean in zip(self.wind, self._mean_wind, strict=True)
            ]
        self._physics.advance(self._sticks, self.wind, dt)
        self.motion = self._physics.motion()

        north, east, down = self.motion.position
        outside = math.dist((north, east), self._centre) > RADIUS_M or -down < FLOOR_M
        if outside and not self._quirks.never_resets:
            self.wrecked = True
            self._report("crash")
            bearing = self._rng.uniform(-math.pi, math.pi)
            slide = SLIDE_M_S * self._quirks.sliding_wreck
            self._slide = slide * math.cos(bearing), slide * math.sin(bearing)

    def _fall_and_slide(self, dt: float) -> None:
        """The wreck keeps its attitude, so only height tells it from a hover."""
        if self.on_ground:
            self._resting_s += dt
            fade = math.exp(-self._resting_s / SLIDE_TIME_S)
            velocity = (self._slide[0] * fade, self._slide[1] * fade, 0.0)
        else:
            velocity = (
                self.motion.velocity[0],
                self.motion.velocity[1],
                self.motion.velocity[2] + GRAVITY * dt,
            )
        north, east, down = (x + v * dt for x, v in zip(self.motion.position, velocity, strict=True))
        self.motion = Motion(
            (north, east, min(down, -WRECK_HEIGHT_M)), velocity, self.motion.quaternion, STILL
        )

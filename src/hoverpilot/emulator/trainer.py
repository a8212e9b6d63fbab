"""The Airplane Hover Trainer: fly, touch the floor or crash, lie there, be put back."""

import math
import random
from collections import deque
from collections.abc import Callable, Sequence

from hoverpilot.emulator.settings import Quirks
from hoverpilot.emulator.wreck import Wreck, nose_up
from hoverpilot.flight.state import throttle_stick
from hoverpilot.physics.conditions import GUST_TIME_S, Disturbance
from hoverpilot.physics.single import STILL, Motion, Physics, spawn_sticks

SPAWN_HEIGHT_M = 2.0
RADIUS_M = 6.0
LOW_FLOOR_M = 0.2
WRECK_HEIGHT_M = 0.15
SLIDE_M_S = 1.5
FADES_UNDER = 0.25  # of a battery's charge
TOPPLE_DEG = 20.0  # an aircraft that meets the floor leaning further cannot stand


class Trainer:
    """`report` hears of each "spawn", the "crash" that ends a flight, and a "takeoff" from standing.

    `free_start` may give a state to begin in, in place of the spawn. Such a flight has no cylinder.
    `heading` is the way that a spawn's belly faces, and is random by default.
    """

    def __init__(
        self,
        physics: Physics,
        quirks: Quirks,
        disturbance: Disturbance,
        rng: random.Random,
        report: Callable[[str], None],
        free_start: Callable[[], Motion | None],
        heading: float | None = None,
    ) -> None:
        self._heading = heading
        self._physics, self._quirks, self._disturbance = physics, quirks, disturbance
        self._rng, self._report, self._free_start = rng, report, free_start
        self._centre = (0.0, 0.0)
        self._floor_m = LOW_FLOOR_M if quirks.floor == "low" else SPAWN_HEIGHT_M - quirks.floor_clearance_m
        self._wreck: Wreck | None = None
        self.spawn()

    def spawn(self) -> None:
        if self.wrecked and self._quirks.spawn_above_wreck:
            self._centre = self.motion.position[0], self.motion.position[1]
        heading, start = self._rng.uniform(-math.pi, math.pi), self._free_start()
        heading = heading if self._heading is None else self._heading
        cold, self._radius_m = (False, math.inf) if start else (self._quirks.cold_motor, RADIUS_M)
        start = start or Motion.hanging((*self._centre, -SPAWN_HEIGHT_M), heading)
        self._physics.spawn(start, cold)
        self.motion: Motion = self._physics.motion()._replace(velocity=start.velocity, rates=start.rates)
        self.acceleration: Sequence[float] = STILL
        self._wreck, self._standing = None, False
        self._age_s = self._raised_m = 0.0
        self._sticks: Sequence[float] = spawn_sticks(self._physics, cold)
        self._in_transit: deque[tuple[float, Sequence[float]]] = deque()
        self._delay_s = self._rng.uniform(*self._disturbance.extra_delay_s)
        speed, bearing = self._rng.uniform(*self._disturbance.wind_m_s), self._rng.uniform(-math.pi, math.pi)
        self._mean_wind = (speed * math.cos(bearing), speed * math.sin(bearing), 0.0)
        self._gust_m_s = speed * self._disturbance.gust_ratio
        self.wind: Sequence[float] = self._mean_wind
        self._report("spawn")

    @property
    def wrecked(self) -> bool:
        return self._wreck is not None

    @property
    def on_ground(self) -> bool:
        return self._wreck.on_ground if self._wreck else self._standing

    @property
    def charge(self) -> float | None:
        """The battery's share, if the model has one. Each spawn refills it."""
        lasts_s = self._quirks.battery_s
        return lasts_s and max(1 - self._age_s / lasts_s, 0.0)

    def advance(self, sticks: Sequence[float], dt: float) -> None:
        before = self.motion.velocity
        if self._wreck is None:
            self._pass_time(sticks, dt)
            self._stand(dt) if self._standing else self._fly(dt)
        elif self._wreck.at_rest and self._wreck.resting_s >= self._quirks.reset_delay_s:
            self.spawn()
            return
        else:
            self.motion = self._wreck.advance(dt)
        after = self.motion.velocity
        self.acceleration = [(now - then) / dt for now, then in zip(after, before, strict=True)]

    def _pass_time(self, sticks: Sequence[float], dt: float) -> None:
        """The radio delivers, and the wind shifts."""
        if (charge := self.charge) is not None and charge < FADES_UNDER:
            aileron, elevator, throttle, rudder = sticks
            sign = self._physics.throttle_sign
            power = throttle_stick(throttle, sign) * charge / FADES_UNDER
            sticks = aileron, elevator, throttle_stick(power, sign), rudder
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

    def _stand(self, dt: float) -> None:
        if self._physics.stand(self._sticks, dt) * nose_up(self.motion) > 1:
            self._standing = False
            self._report("takeoff")

    def _fly(self, dt: float) -> None:
        self._physics.advance(self._sticks, self.wind, dt)
        motion, quirks = self._physics.motion(), self._quirks
        north, east, down = motion.position
        height_m = self._raised_m - down
        self.motion = motion._replace(position=(north, east, -height_m))
        touching = height_m < self._floor_m
        outside = math.dist((north, east), self._centre) > self._radius_m and not quirks.never_resets
        if not (touching or outside):
            return
        self._report("crash")
        if touching and (quirks.floor != "low" or quirks.never_resets):
            self._raised_m += self._floor_m - height_m  # the frame took it a little way into the floor
            self.motion = Motion((north, east, -self._floor_m), STILL, motion.quaternion, STILL)
        on_its_tail = touching and quirks.floor == "stands"
        upright = nose_up(motion) > math.cos(math.radians(TOPPLE_DEG))
        self._standing = quirks.never_resets or (on_its_tail and upright and not outside)
        if not self._standing:
            bearing, slide = self._rng.uniform(-math.pi, math.pi), SLIDE_M_S * quirks.sliding_wreck
            self._wreck = Wreck(
                self.motion,
                rest_m=self._floor_m if quirks.floor == "breaks" else WRECK_HEIGHT_M,
                slide=(slide * math.cos(bearing), slide * math.sin(bearing)),
                topples=on_its_tail and nose_up(motion) > 0,
            )

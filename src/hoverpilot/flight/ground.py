"""Tells the ground from the air by an aircraft's motion alone: no flag, and no height for the floor.

Thrust changes smoothly, and only after the throttle has moved. The ground shows as a jolt that thrust
cannot explain, or as a stillness that no hover would keep.
"""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from hoverpilot.flight.flight import Flight
from hoverpilot.flight.state import THROTTLE

UNDER_SPAWN_M = 0.05  # the ground is at least this far under a spawn
MEMORY_S = 0.6
STILL_M_S = 0.015  # RealFlight reports 0.004 for a wreck at rest
STILL_S = 0.12
LIFTED_M = 0.05

LONGEST_JOLT_S = 0.13
SMALLEST_JOLT_M_S = 0.03
# The briskest model that we allow for: what its whole throttle gives, and how soon.
THRUST_M_S2, THRUST_LAG_S = 35.0, 0.04
TIMING_S = 0.002  # by which a state may be older or younger than its time says
ABRUPT_M_S2, ABRUPT_S = 1.5, 0.1  # no hover brakes so hard up to the moment that it is still
THROTTLE_LAG_S, ANSWER_S, MOVED_THROTTLE = 0.1, 0.2, 0.08  # any aircraft answers such a move in this time


class Sample(NamedTuple):
    time_s: float
    altitude_m: float
    sink_m_s: float
    nose_up: float
    turn_rad_s: float  # of the nose
    speed_m_s: float
    throttle: float  # the stick


class GroundWatch:
    """Feed it one aircraft's samples, in order. Above `clear_m` the aircraft is in the air."""

    def __init__(self, spawn_m: float) -> None:
        self.clear_m = spawn_m - UNDER_SPAWN_M
        self.break_off()

    def break_off(self) -> None:
        """The next sample does not follow the last."""
        self.airborne_until_s: float | None = None  # set while it is on the ground
        self._past: deque[Sample] = deque()
        self._lowest_m = math.inf

    @property
    def on_ground(self) -> bool:
        return self.airborne_until_s is not None

    @property
    def still_s(self) -> float:
        """How long it has kept its height, under `clear_m`."""
        still = self._still()
        return still[0].time_s - still[-1].time_s if still else 0.0

    def see(self, now: Sample, *, touching: bool = False) -> None:
        """`touching` is the simulator's own word, if it has one."""
        past = self._past
        past.append(now)
        while len(past) > 4 and now.time_s - past[0].time_s > MEMORY_S:
            past.popleft()
        if self.on_ground:
            self._lowest_m = min(self._lowest_m, now.altitude_m)
            if now.altitude_m > self._lowest_m + LIFTED_M:
                self.break_off()
        elif now.altitude_m < self.clear_m:
            flagged = past[max(len(past) - 2, 0)] if touching else None
            if last := self._before_jolt() or self._before_rest() or flagged:
                self.airborne_until_s, self._lowest_m = last.time_s, now.altitude_m

    def _before_jolt(self) -> Sample | None:
        """The sample before a push upwards that stands out from the acceleration on both sides of it."""
        past = self._past
        if len(past) < 4:
            return None
        end, after = past[-2], _most_rise_m_s2(past[-2], past[-1])
        moved = max(one.throttle for one in past) - min(one.throttle for one in past)
        for index in range(len(past) - 3, 0, -1):
            earlier, start = past[index - 1], past[index]
            width_s = end.time_s - start.time_s
            if width_s > LONGEST_JOLT_S:
                break
            if start.sink_m_s < STILL_M_S:
                continue
            around = max(_most_rise_m_s2(earlier, start), after)
            jolt = start.sink_m_s - end.sink_m_s - around * width_s - abs(around) * TIMING_S
            # Thrust can peak between the two sides as the throttle moves, or as the nose swings past upright.
            reach_s = (past[-1].time_s - earlier.time_s) / 2
            swing = (start.turn_rad_s * reach_s) ** 2 + start.speed_m_s * reach_s / 4
            peak = moved * min(reach_s / THRUST_LAG_S, 1.0) + swing
            if jolt > SMALLEST_JOLT_M_S + THRUST_M_S2 * peak * width_s / 2:
                return start
        return None

    def _before_rest(self) -> Sample | None:
        """The sample before a stillness that came too suddenly for a hover, or in which none is possible."""
        still = self._still()
        if not still or still[0].time_s - still[-1].time_s < STILL_S:
            return None
        before = list(self._past)[: -len(still)]
        sinks = [one.sink_m_s for one in still]
        ripple_m_s = max(2 * STILL_M_S, 10 * (max(sinks) - min(sinks)))  # a hover's, if this is one
        abrupt = any(
            one.sink_m_s > ripple_m_s + ABRUPT_M_S2 * earlier_s
            for one in before
            if (earlier_s := still[-1].time_s - one.time_s) <= ABRUPT_S
        )
        lying = still[0].nose_up < 0.5
        answered = [one for one in still if still[0].time_s - one.time_s >= ANSWER_S]
        at_a_stop = bool(answered) and all(abs(one.throttle - 0.5) > 0.45 for one in still)
        if abrupt or lying or at_a_stop or _throttle_travel(answered) > MOVED_THROTTLE:
            return before[-1] if before else still[-1]
        return None

    def _still(self) -> list[Sample]:
        """Newest first."""

        def is_still(one: Sample) -> bool:
            return abs(one.sink_m_s) < STILL_M_S and one.altitude_m < self.clear_m

        return list(takewhile(is_still, reversed(self._past)))


def _most_rise_m_s2(before: Sample, after: Sample) -> float:
    """The upward acceleration, at the most."""
    dt = after.time_s - before.time_s
    rise = (before.sink_m_s - after.sink_m_s) / dt
    return rise + abs(rise) * TIMING_S / dt


def _throttle_travel(samples: list[Sample]) -> float:
    """The range that a motor would follow, since it ignores a stick that only trembles."""
    if not samples:
        return 0.0
    followed = [sum(one.throttle for one in samples) / len(samples)]
    for before, after in zip(samples[:0:-1], samples[-2::-1], strict=True):
        share = 1 - math.exp((before.time_s - after.time_s) / THROTTLE_LAG_S)
        followed.append(followed[-1] + share * (after.throttle - followed[-1]))
    return max(followed) - min(followed)


def airborne(flight: Flight) -> Iterator[Flight]:
    """The stretches of a recorded flight that were in the air."""
    states = flight.states
    columns = (
        states.time_s,
        states.altitude_m,
        states.velocity[:, 2],
        states.nose_up,
        np.hypot(*states.rates[:, 1:].T),
        np.linalg.norm(states.velocity, axis=1),
        flight.actions[:, THROTTLE],
    )
    watch, flying = GroundWatch(flight.target.altitude_m), np.ones(len(flight), dtype=bool)
    for row in np.flatnonzero(np.diff(states.time_s, prepend=-np.inf) > 0):
        watch.see(Sample(*(column.item(row) for column in columns)))
        if watch.airborne_until_s is not None:
            flying[np.searchsorted(states.time_s, watch.airborne_until_s, "right") : row + 1] = False
    edges = np.flatnonzero(np.diff(flying, prepend=False, append=False))
    for start, end in edges.reshape(-1, 2):
        yield replace(flight, states=states[start:end], actions=flight.actions[start:end])

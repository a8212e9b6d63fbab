"""Flies a pilot across the trainer's resets, recording, and perhaps with the live view."""

import contextlib
import math
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hoverpilot import factory, view
from hoverpilot.common import run_folder
from hoverpilot.config import policies
from hoverpilot.config.plans import Fly, in_real_time
from hoverpilot.envs.base import HoverEnv, Info
from hoverpilot.envs.recording import RecordFlights
from hoverpilot.flight.state import ACCELERATION, VELOCITY
from hoverpilot.pilots.flying import fly_for
from hoverpilot.task.course import UP_TO_DOWN
from hoverpilot.task.steering import Follower
from hoverpilot.view.live import LiveView, Wish

DRAG_M_S = 0.8


@dataclass
class Log:
    """Filled in as it flies, so that it can be read from another thread, and after Ctrl-C."""

    flights: int = 0
    steps: int = 0
    late: int = 0
    flown_s: float = 0.0
    latest: Info | None = None


def fly(plan: Fly, log: Log, announce: Callable[[str], None] = view.announce) -> None:
    pilot, live = factory.make_pilot(plan), None
    with contextlib.ExitStack() as stack:
        if plan.view:
            view.require_viser()
            can_roll = not policies.folder(plan.policy) or plan.env.observation.sees_spin
            live = stack.enter_context(LiveView(plan.reward, plan.view_port, can_roll))
            announce(str(live.url))
        hover = stack.enter_context(factory.open_env(plan.simulator, plan.task, plan.seed))
        env = stack.enter_context(RecordFlights(hover, plan.out / run_folder.FLIGHTS))
        paced = plan.view and not in_real_time(plan.simulator)
        for log.flown_s, log.latest in fly_for(env, pilot, plan.seconds or math.inf):
            lifecycle = log.latest["episode_lifecycle"]
            if lifecycle["phase"] == "started":
                log.flights, late_before, drag = log.flights + 1, log.late, _Drag(hover)
                zero_s = time.perf_counter() - log.flown_s
            else:
                log.steps, log.late = log.steps + 1, late_before + lifecycle.get("late_steps", 0)
            if live:
                live.latest = log.flights, hover.current
                if live.wish and not log.latest.get("termination_reason"):
                    drag.follow(live.wish)
            if paced:
                zero_s = max(
                    zero_s, time.perf_counter() - log.flown_s - hover.current.dt
                )  # never race to catch up
                time.sleep(max(zero_s + log.flown_s - time.perf_counter(), 0))


class _Drag:
    """Eases the target towards the handle, from wherever the routine had it."""

    def __init__(self, hover: HoverEnv) -> None:
        self._hover, self._begun = hover, False
        self._follower = Follower(self._place(), hover.task.env.boundary)

    def follow(self, wish: Wish) -> None:
        step = self._hover.current
        if not self._begun:
            self._follower.take_over(self._place(), step.target_velocity[0])
            self._begun = True
        place, motion = self._follower.toward(wish.goal, DRAG_M_S, 0.0, step.dt)
        velocity, acceleration = motion[VELOCITY] * UP_TO_DOWN, motion[ACCELERATION] * UP_TO_DOWN
        self._hover.set_target(
            place, velocity=velocity, acceleration=acceleration, spin_deg_s=wish.spin_deg_s
        )

    def _place(self) -> np.ndarray:
        step = self._hover.current
        return step.target[0] - (*step.centre[0], 0)

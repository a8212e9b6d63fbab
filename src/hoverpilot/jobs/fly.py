"""The job of `fly`: a pilot flies across the trainer's resets, and the flights are recorded."""

import contextlib
import math
import time
from dataclasses import dataclass, field, replace

from hoverpilot.common import run_folder
from hoverpilot.common.validation import Port, Positive, Tree, flatten, with_changes
from hoverpilot.envs.base import HoverEnv, Info
from hoverpilot.envs.lifecycle import OPEN_AIR
from hoverpilot.envs.pacer import POLL_S
from hoverpilot.envs.realflight import RealFlightEnv
from hoverpilot.envs.recording import RecordFlights
from hoverpilot.envs.settings import Task
from hoverpilot.errors import ConfigError
from hoverpilot.jobs import simulators
from hoverpilot.jobs.piloted import Piloted
from hoverpilot.link import RFLinkClient
from hoverpilot.pilots import Pilot
from hoverpilot.pilots.coach.pilot import Coach, Coaching
from hoverpilot.pilots.coach.switch import Switch
from hoverpilot.pilots.flying import fly_for
from hoverpilot.pilots.policy import SHIPPED, Policy
from hoverpilot.plans.base import Unused
from hoverpilot.task import RewardConfig
from hoverpilot.tracking import policies
from hoverpilot.view.dragging import DraggedTarget
from hoverpilot.view.messages import YOU_HAVE_IT, Frame

SWITCH_WAIT_S = 30.0


@dataclass(frozen=True, kw_only=True)
class Fly(Piloted):
    WRITES = (run_folder.FLIGHTS,)
    seconds: Positive | None
    reward: RewardConfig
    view: bool
    view_port: Port
    coach: Coaching = field(default_factory=Coaching)

    @classmethod
    def nulls(cls, tree: Tree) -> Tree:
        """With coach.switch, you take off yourself, and may take your time."""
        by_switch = flatten(tree).get("coach.switch")
        restart, timeout_s = ("free", 3600) if by_switch else ("reposition", 60)
        return super().nulls(tree) | {"env.readiness.restart": restart, "env.readiness.timeout_s": timeout_s}

    @classmethod
    def with_nulls_filled(cls, tree: Tree) -> Tree:
        """Here `open_air_m` is `auto` by default, as null has a meaning of its own."""
        settings = flatten(tree)
        if settings.get("env.readiness.open_air_m") == "auto":
            needs_the_spawn = tree.get("policy") == policies.COACH or settings.get("env.target")
            height_m = 3 if settings.get("coach.switch") else None if needs_the_spawn else 10
            tree = with_changes(tree, {"env.readiness.open_air_m": height_m})
        return super().with_nulls_filled(tree)

    @property
    def task(self) -> Task:
        """The task, with no reward, so that no term runs in the control loop."""
        return replace(super().task, env=replace(self.env, routine=self.flown_routine()))

    def unused(self) -> Unused:
        for_the_view = {} if self.view else dict.fromkeys(("reward", "view_port"), "view= is false")
        unused = super().unused() | for_the_view
        if self.view or self.env.routine.transmitter:  # a steered target keeps out of the margin
            unused["env.boundary.margin_ratio"] = None
        if self.view:
            unused["simulator.speed"] = None
        if not self.is_pilot(policies.COACH):
            return unused | {"coach": "only policy=coach has these"}
        if self.coach.switch:
            by_switch = "with coach.switch, it flies only while the switch is on"
            return unused | dict.fromkeys(("coach.level", "coach.controls"), by_switch)
        return unused | {"env.conditions.cold_room_m": None}

    def check(self) -> None:
        super().check()
        if self.view:
            self.require_that_it_can_wait()
        if self.is_pilot(policies.COACH):
            if not self.env.routine.holds or self.env.target:
                raise ConfigError(
                    "policy=coach teaches a still hover at the spawn. Leave out routine= and env.target."
                )
            if self.coach.switch and self.view and self.needs_a_radio:
                raise ConfigError("coach.switch is for RealFlight, or a script. The browser has no switch.")
            env = replace(self.env, observation=Policy.load(SHIPPED).description.observation)
            policies.require_trained_in(SHIPPED, env)

    def make_pilot(self) -> Pilot:
        if self.is_pilot(policies.COACH):
            return Coach(Policy.load(SHIPPED), self.coach, self.env)
        return super().make_pilot()


@dataclass
class Log:
    """What has been flown so far. Another thread can read it, and so can the caller after Ctrl-C."""

    flights: int = 0
    steps: int = 0
    late: int = 0
    flown_s: float = 0.0
    latest: Info | None = None
    coach: Coach | None = None

    @property
    def warning(self) -> str:
        if not self.coach:
            return ""
        between_flights = not self.latest or self.latest.get("termination_reason")
        return (not between_flights and self.coach.warning) or "The coach is waiting for the next flight"


def fly(plan: Fly, log: Log) -> None:
    pilot, last_ending = plan.make_pilot(), None
    coach = log.coach = pilot if isinstance(pilot, Coach) else None
    flown_by = (lambda: coach.flown_by) if coach else None
    with contextlib.ExitStack() as stack:
        live = stack.enter_context(plan.open_view(plan.reward, plan.view_port)) if plan.view else None
        plan.save()
        radio = live.radio if live else None
        hover = stack.enter_context(simulators.open_env(plan.simulator, plan.task, plan.seed, radio))
        if coach and plan.coach.switch:
            _check_switch(hover, coach.switch)
        env = stack.enter_context(RecordFlights(hover, plan.out / run_folder.FLIGHTS, flown_by))
        for log.flown_s, log.latest in fly_for(env, pilot, plan.seconds or math.inf):
            lifecycle = log.latest["episode_lifecycle"]
            if lifecycle["phase"] == "started":
                log.flights, late_before, drag = log.flights + 1, log.late, DraggedTarget(hover)
                can_steer = not (coach or radio) and log.latest["episode_start_reason"] != OPEN_AIR
                began_s = log.flown_s
            else:
                log.steps, log.late = log.steps + 1, late_before + lifecycle.get("late_steps", 0)
            last_ending = (ending := log.latest.get("termination_reason")) or last_ending
            if coach and lifecycle["phase"] == "terminated":
                coach.crashed()
            if not live:
                continue
            frame = Frame(
                log.flights,
                hover.current,
                log.flown_s - began_s,
                last_ending,
                drag.is_held,
                can_steer,
                log.warning or YOU_HAVE_IT * plan.is_a_person,
                coach.advice if coach else None,
                not plan.env.routine.holds,
            )
            if not ending:
                drag.follow(live.user_target(log.flights))
            if coach and radio:
                coach.is_away = radio.is_away
            live.show(frame, is_coached=bool(coach))


def _check_switch(hover: HoverEnv, switch: Switch) -> None:
    """Has the person try the rescue switch before take-off. If they take off first, it is checked aloft."""
    assert isinstance(hover, RealFlightEnv) and isinstance(hover.client, RFLinkClient)
    print("Turn the rescue switch on and off, and then take off.")
    hover.client.connect()
    state, waited_s = hover.client.step(), 0.0
    switch.see(state.m_channelValues_0to1, 0.0)
    while not (switch.is_checked or switch.fault):
        if state.m_altitudeAGL_MTR > (hover.task.env.readiness.open_air_m or math.inf):
            return
        if switch.flipped:
            raise ConfigError(
                f"coach.switch: that switch is on channel {switch.flipped[0]}. Give that, or auto."
            )
        if waited_s > SWITCH_WAIT_S:
            raise ConfigError(
                "coach.switch: no channel moved with the switch. In RealFlight's model editor, route it to a "
                "free receiver channel. `hoverpilot doctor listen_s=10` shows the channels that come in."
            )
        time.sleep(POLL_S)
        before, state = state, hover.client.step()
        passed_s = max(state.m_currentPhysicsTime_SEC - before.m_currentPhysicsTime_SEC, 0.0)
        switch.see(state.m_channelValues_0to1, passed_s)
        waited_s += passed_s
    if switch.fault:
        raise ConfigError(f"coach.switch: {switch.fault}")
    print(f"The switch is on channel {switch.channel}.")

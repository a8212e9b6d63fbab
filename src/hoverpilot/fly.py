"""Fly a policy until Ctrl-C, across the trainer's resets, and record the flights.

  hoverpilot fly                                  whatever aircraft is in RealFlight, with the generalist
  hoverpilot fly policy=DIR                       a policy of your own
  hoverpilot fly policy=DIR routine=square        or circle, climb, torque_roll, transmitter, or your own
  hoverpilot fly policy=pid simulator=twin view=true
  hoverpilot fly policy=coach                     you fly, and the generalist saves you
  hoverpilot fly policy=human                     record your own flying

The transmitter is given back when it stops.
"""

import contextlib
import math
import time
from dataclasses import dataclass, field, replace

from rich.console import Console
from rich.live import Live
from rich.text import Text

from hoverpilot import cli, factory, view
from hoverpilot.common import run_folder
from hoverpilot.common.validation import Port, Positive
from hoverpilot.config import policies
from hoverpilot.config.pilots import Piloted
from hoverpilot.envs.base import HoverEnv, Info
from hoverpilot.envs.lifecycle import OPEN_AIR
from hoverpilot.envs.realflight import RealFlightEnv
from hoverpilot.envs.recording import RecordFlights
from hoverpilot.envs.settings import Task
from hoverpilot.errors import ConfigError
from hoverpilot.link import RFLinkClient
from hoverpilot.pilots import Pilot
from hoverpilot.pilots.coach.pilot import Coach, Coaching
from hoverpilot.pilots.flying import fly_for
from hoverpilot.pilots.policy import SHIPPED, Policy
from hoverpilot.study.plans import Unused, in_real_time
from hoverpilot.task import RewardConfig
from hoverpilot.view.dragging import DraggedTarget
from hoverpilot.view.live import LiveView
from hoverpilot.view.messages import Frame

STATUS_EVERY_S, COACHED_EVERY_S = 0.5, 0.1


@dataclass(frozen=True, kw_only=True)
class Fly(Piloted):
    WRITES = (run_folder.FLIGHTS,)
    seconds: Positive | None
    reward: RewardConfig
    view: bool
    view_port: Port
    coach: Coaching = field(default_factory=Coaching)

    @property
    def task(self) -> Task:
        """It has no reward, as no term runs in the control loop."""
        return replace(super().task, env=replace(self.env, routine=self.flown_routine()))

    def unused(self) -> Unused:
        for_the_view = {} if self.view else dict.fromkeys(("reward", "view_port"), "view= is false")
        unused = super().unused() | for_the_view
        if self.view or self.env.routine.transmitter:  # a steered target keeps out of the margin
            unused["env.boundary.margin_ratio"] = None
        if not self.is_pilot(policies.COACH):
            return unused | {"coach": "only policy=coach has these"}
        if self.coach.switch:
            by_switch = "with coach.switch, it flies only while the switch is on"
            return unused | dict.fromkeys(("coach.level", "coach.controls"), by_switch)
        return unused | {"env.conditions.cold_room_m": None}

    def check(self) -> None:
        super().check()
        if self.is_pilot(policies.COACH):
            if not self.env.routine.holds or self.env.target:
                raise ConfigError(
                    "policy=coach teaches a still hover at the spawn. Leave out routine= and env.target."
                )
            env = replace(self.env, observation=Policy.load(SHIPPED).description.observation)
            policies.require_trained_in(SHIPPED, env)

    def make_pilot(self) -> Pilot:
        if self.is_pilot(policies.COACH):
            return Coach(Policy.load(SHIPPED), self.coach, self.env)
        return super().make_pilot()


@dataclass
class Log:
    """Filled in as it flies, so that it can be read from another thread, and after Ctrl-C."""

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
        return "The coach is waiting for the next flight" if between_flights else self.coach.warning


def run(plan: Fly) -> None:
    print(f"Flying for {plan.seconds:g} s." if plan.seconds else "Flying until Ctrl-C.")
    log, every_s = Log(), COACHED_EVERY_S if plan.is_pilot(policies.COACH) else STATUS_EVERY_S
    with (
        contextlib.suppress(KeyboardInterrupt),  # the usual way to land
        # Drawn by rich's own thread, so that the loop never waits for the console.
        Live(console=Console(), get_renderable=_Status(log), refresh_per_second=1 / every_s),
    ):
        fly(plan, log)
    print(f"\n{log.flights} flights, {log.flown_s:.0f} s in the air, {log.late} of {log.steps} steps late.")
    if log.flights and log.coach:
        print(*log.coach.record.lines(), sep="\n")
    if log.flights:
        print(f"Recorded in {plan.out / run_folder.FLIGHTS}.")


def fly(plan: Fly, log: Log) -> None:
    pilot, live, last_ending = plan.make_pilot(), None, None
    coach = log.coach = pilot if isinstance(pilot, Coach) else None
    flown_by = (lambda: coach.flown_by) if coach else None
    with contextlib.ExitStack() as stack:
        if plan.view:
            view.require_viser()
            live = stack.enter_context(LiveView(plan.reward, plan.view_port, plan.can_roll))
            view.announce(str(live.url))
        plan.save()
        hover = stack.enter_context(factory.open_env(plan.simulator, plan.task, plan.seed))
        if plan.coach.switch:
            _require_channel(hover, plan.coach.switch)
        env = stack.enter_context(RecordFlights(hover, plan.out / run_folder.FLIGHTS, flown_by))
        paced = plan.view and not in_real_time(plan.simulator)
        for log.flown_s, log.latest in fly_for(env, pilot, plan.seconds or math.inf):
            lifecycle = log.latest["episode_lifecycle"]
            if lifecycle["phase"] == "started":
                log.flights, late_before, drag = log.flights + 1, log.late, DraggedTarget(hover)
                can_steer = not coach and log.latest["episode_start_reason"] != OPEN_AIR
                zero_s, began_s = time.perf_counter() - log.flown_s, log.flown_s
            else:
                log.steps, log.late = log.steps + 1, late_before + lifecycle.get("late_steps", 0)
            last_ending = (ending := log.latest.get("termination_reason")) or last_ending
            if live:
                live.latest = Frame(
                    log.flights,
                    hover.current,
                    log.flown_s - began_s,
                    last_ending,
                    drag.is_held,
                    can_steer,
                    log.warning,
                )
                if not ending:
                    drag.follow(live.user_target(log.flights))
            if paced:
                earliest_s = time.perf_counter() - log.flown_s - hover.current.dt  # never race to catch up
                zero_s = max(zero_s, earliest_s)
                time.sleep(max(zero_s + log.flown_s - time.perf_counter(), 0))


def _require_channel(hover: HoverEnv, channel: int) -> None:
    """Before the person takes off."""
    assert isinstance(hover, RealFlightEnv) and isinstance(hover.client, RFLinkClient)
    hover.client.connect()
    if (reported := len(hover.client.step().m_channelValues_0to1)) < channel:
        raise ConfigError(f"coach.switch: RealFlight reports only {reported} channels. Choose one of those.")


class _Status:
    def __init__(self, log: Log) -> None:
        self._log, self._steps, self._shown_at = log, 0, time.perf_counter()

    def __call__(self) -> Text:
        log, now = self._log, time.perf_counter()
        if log.latest is None:
            return Text("Waiting for a ready aircraft")
        rate_hz = (log.steps - self._steps) / max(now - self._shown_at, 1e-3)
        self._steps, self._shown_at, state = log.steps, now, log.latest["state_summary"]
        battery = f"battery {log.latest['battery']:.0%}  " if "battery" in log.latest else ""
        status = Text(
            f"flight {log.flights}  error {state['horizontal_error_m']:.2f} m  "
            f"tilt {state['tilt_deg']:.0f}°  {rate_hz:.0f} Hz  {log.late} late  {battery}"
            f"{log.latest.get('termination_reason') or ''}"
        )
        return status.append(log.warning, "bold reverse")


COMMAND = cli.Command(Fly, run)

if __name__ == "__main__":
    cli.main("fly")

"""Many emulated trainers on one JSBSim airframe, flown as a batch with no socket."""

import itertools
import math
import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import run

from hoverpilot import config
from hoverpilot.emulator.trainer import Trainer
from hoverpilot.envs.recording import as_flight
from hoverpilot.envs.settings import EnvConfig
from hoverpilot.envs.target_source import TargetSource
from hoverpilot.exams import scores
from hoverpilot.flight import GRAVITY, FlightState
from hoverpilot.jobs.simulators import make_physics
from hoverpilot.physics.single import Motion
from hoverpilot.pilots import Pilot
from hoverpilot.pilots.pid import PidPilot
from hoverpilot.task import Step, compute_termination, leash

DT, AIR_KG_M3 = 0.02, 1.22


def jsbsim(airframe: str) -> list[str]:
    return ["simulator=emulator", "simulator.physics=jsbsim", f"simulator.airframe={airframe}"]


class Trainers:
    def __init__(self, airframe: str, count: int) -> None:
        self.plan, self.count = config.load_plan("fly", jsbsim(airframe)), count
        self._physics = [make_physics(self.plan.simulator) for _ in range(count)]
        self._throttle_sign, self._seeds = 1, itertools.count()

    def take(self, exam_name: str, pilot: Pilot, starts: list[Motion] | None = None) -> list[scores.Score]:
        """One episode of an exam in each trainer."""
        exam = config.load_plan("evaluate", ["policy=pid", f"exam={exam_name}"]).exam
        steps = list(self.fly(pilot, exam.duration_s, starts, exam.set_up(self.plan.task).env))
        whole, marked = as_flight(steps), []
        for row in range(self.count):
            rows = np.arange(len(steps)) * self.count + row
            commands = None if whole.commands is None else whole.commands[rows]
            flight = replace(whole, states=whole.states[rows], actions=whole.actions[rows], commands=commands)
            flight = replace(flight, centre=(0, 0), terminated=self.lost[row], termination_reason="lost")
            marked.append(scores.score(flight, exam))
        return marked

    def fly(
        self, pilot: Pilot, seconds: float, starts: list[Motion] | None = None, env: EnvConfig | None = None
    ) -> Iterator[Step]:
        """From `starts` in open air, or else from cold spawns. `lost` marks those that crash or stray."""
        env, self.lost = env or self.plan.env, np.zeros(self.count, dtype=bool)
        boundary = env.boundary.opened() if starts else env.boundary
        trainers = [
            Trainer(
                physics,
                self.plan.simulator.quirks,
                env.conditions.disturbance,
                random.Random(next(self._seeds)),
                self._watcher(row),
                lambda row=row: starts and starts[row],
            )
            for row, physics in enumerate(self._physics)
        ]
        state, source = _state(trainers, 0.0), TargetSource(env, self.count)
        source.begin(env.home, (0, 0), np.random.default_rng(0))
        if starts:
            source.move_home(np.arange(self.count), leash.place_of(state), ~self.lost)
        target, motion = source.command(state.time_s)
        # The env opens the throttle for a spawn. Until it has flown, it takes the throttle to be unreversed.
        opened = 0.5 + self._throttle_sign * (env.readiness.spawn_throttle - 0.5)
        self._throttle_sign = self._physics[0].throttle_sign
        step = replace(Step.start(state, target, (0, 0, opened, 0), centre=(0, 0)), motion=motion)
        pilot.reset()
        yield step
        for number in range(1, round(seconds / DT) + 1):
            sticks = pilot.act(step)
            for row in np.flatnonzero(~self.lost):
                trainers[row].advance(sticks[row].tolist(), DT)
            state = _state(trainers, number * DT)
            source.drag(state)
            step = step.advance(state, sticks, command=source.command(state.time_s))
            self.lost |= compute_termination(step, boundary).terminated
            yield step

    def _watcher(self, row: int) -> Callable[[str], None]:
        def hear(event: str) -> None:
            self.lost[row] |= event == "crash"

        return hear


def _state(trainers: list[Trainer], time_s: float) -> FlightState:
    position, velocity, quaternion, rates = map(np.array, zip(*(one.motion for one in trainers), strict=True))
    times = np.full(len(trainers), time_s)
    return FlightState(times, position, velocity, quaternion, rates, -position[:, 2], times < 0)


def told_controller(airframe: str, folder: Path) -> PidPilot:
    """The PID pilot, with a fit of the hover, and with forward flight worked out from the true geometry."""
    fit = folder / airframe / "fit"
    if not fit.exists():
        run("collect", folder / airframe / "flights", *jsbsim(airframe), "seconds=60")
        run("identify", fit, f"flights={folder / airframe / 'flights'}")
    plan = config.load_plan(
        "fly", [*jsbsim(airframe), "policy=pid", f"aircraft_file={fit / 'aircraft.yaml'}"]
    )
    built = plan.simulator.jsbsim_airframe
    wing, tail, diameter = built.wing, built.tailplane, built.propeller_diameter_m
    wash = 1.6 * math.sqrt(built.mass_kg * GRAVITY / (AIR_KG_M3 * math.pi * diameter**2 / 2))
    tail_outside, wing_outside = (2 * (one.area_m2 / one.washed_m2 - 1) for one in (tail, wing))
    told = replace(
        plan.aircraft.parameters,
        tail_airspeed_gain=(0.5 + 0.75 * tail_outside) / wash**2,
        tail_stability_gain=tail_outside / wash,
        aileron_airspeed_gain=wing_outside * built.span_m / (1.8 * diameter * wash**2),
        wing_damping=AIR_KG_M3 * wing.area_m2 * built.span_m**2 / (8 * built.inertia_kg_m2[0]),
    )
    return PidPilot(told, plan.pid)

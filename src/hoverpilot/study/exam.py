"""Exams: the same starts, boundary and limits for every pilot, whatever reward it learnt from."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum

import gymnasium
import numpy as np

from hoverpilot.envs.fleet import Fleet
from hoverpilot.envs.recording import as_flight, in_the_air
from hoverpilot.envs.settings import Task
from hoverpilot.errors import HoverPilotError
from hoverpilot.flight import Batch, FlightState
from hoverpilot.flight.flight import Flight
from hoverpilot.flight.state import THROTTLE
from hoverpilot.physics.conditions import Conditions
from hoverpilot.pilots import Pilot
from hoverpilot.pilots.flying import fly_episode
from hoverpilot.task import Boundary, Step, compute_termination
from hoverpilot.task.termination import FAILURES
from hoverpilot.values import NonNegative, Positive

BATCH = 250  # aircraft in the air at once, to bound memory
STRAYED_M = 1.0
SPOOL_UP_S, COLD_SINK_M_S = 1.0, 0.2
THROTTLE_FOR_1_M, THROTTLE_FOR_1_M_S = 0.5, 0.3


class Draw(IntEnum):
    """Random streams that training's seed cannot reach, nor each other."""

    EXAM = 1
    CHECKPOINT = 2
    AUDIT = 3

    def rng(self, seed: int = 0) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(self,)))


@dataclass(frozen=True)
class Exam:
    name: str
    duration_s: Positive
    window_s: Positive
    max_position_rms_m: Positive
    max_altitude_rms_m: Positive
    max_spin_rms_deg_s: Positive
    settled_position_m: Positive
    settled_altitude_m: Positive
    release_s: NonNegative
    release_tilt_deg: Positive
    boundary: Boundary
    conditions: Conditions

    def __post_init__(self) -> None:
        if self.window_s > self.duration_s:
            raise ValueError("window_s must not be longer than duration_s")

    def set_up(self, task: Task) -> Task:
        env = replace(
            task.env,
            boundary=self.boundary,
            conditions=self.conditions,
            target=None,
            episode_s=self.duration_s,
        )
        return replace(task, env=env, reward=replace(task.reward, boundary=self.boundary))


class _Released:
    """Neutral surfaces at hover throttle for as long as the exam says, then the pilot.

    With a `throttle_sign`, an aircraft that falls from its spawn is first held up until its motor is running.
    That counts as part of the release, or it would drift for longer than one whose motor was warm.
    """

    def __init__(self, pilot: Pilot, exam: Exam, hover_throttle: Batch, throttle_sign: int = 0) -> None:
        self._pilot, self._exam, self._throttle_sign = pilot, exam, throttle_sign
        self._neutral = np.zeros((len(hover_throttle), 4))
        self._neutral[:, THROTTLE] = hover_throttle

    def reset(self) -> None:
        self._pilot.reset()
        self._released = np.full(len(self._neutral), self._exam.release_s > 0)
        self._began_s: Batch | None = None
        self._spool_up_s = 0.0

    def act(self, step: Step) -> Batch:
        if not self._released.any():
            return self._pilot.act(step)
        self._began_s = step.state.time_s if self._began_s is None else self._began_s
        elapsed_s, sink_m_s = step.state.time_s - self._began_s, step.state.velocity[:, 2]
        if self._throttle_sign and elapsed_s[0] < 0.1 and sink_m_s[0] > COLD_SINK_M_S:
            self._spool_up_s = SPOOL_UP_S
        upright = step.state.tilt < np.radians(self._exam.release_tilt_deg)
        self._released &= (elapsed_s < self._exam.release_s - 1e-9) & upright
        sticks = self._neutral.copy()
        if elapsed_s[0] < self._spool_up_s:
            more = THROTTLE_FOR_1_M * step.position_error[:, 2] + THROTTLE_FOR_1_M_S * sink_m_s
            sticks[:, THROTTLE] = (sticks[:, THROTTLE] + self._throttle_sign * more).clip(0, 1)
        if self._released.all():
            return sticks
        return np.where(self._released[:, None], sticks, self._pilot.act(step))


def fly_in_twin(
    pilot: Pilot, task: Task, exam: Exam, episodes: int, rng: np.random.Generator
) -> list[Flight]:
    counts = [min(BATCH, episodes - done) for done in range(0, episodes, BATCH)]
    return [flight for count in counts for flight in _fly_batch(pilot, exam.set_up(task), exam, count, rng)]


def _fly_batch(pilot: Pilot, task: Task, exam: Exam, count: int, rng: np.random.Generator) -> list[Flight]:
    fleet = Fleet(task, count)
    fleet.start(rng)
    return fly_fleet(_Released(pilot, exam, fleet.twin.aircraft["hover_throttle"]), fleet)


def fly_fleet(pilot: Pilot, fleet: Fleet) -> list[Flight]:
    """One episode for each aircraft of a fleet that has just started."""
    count = fleet.count
    pilot.reset()
    like = as_flight([fleet.current[:1]])
    states, actions = [fleet.current.state[:]], [fleet.current.action]
    codes, lengths = np.full(count, -1), np.ones(count, dtype=int)
    while (codes < 0).any() and not fleet.timed_out[0]:
        fleet.advance(pilot.act(fleet.current))
        states.append(fleet.current.state[:])
        actions.append(fleet.current.action)
        code = compute_termination(fleet.current, fleet.task.env.boundary).code
        lengths += codes < 0
        codes = np.where(codes < 0, code, codes)
        if len(fallen := np.flatnonzero(code >= 0)):
            fleet.twin.halt(fallen)
    every_state, every_action = FlightState.concatenate(states), np.concatenate(actions)
    flights = []
    for row, (code, length) in enumerate(zip(codes, lengths, strict=True)):
        rows = np.arange(length) * count + row
        reason = FAILURES[code] if code >= 0 else "time_limit"
        flights.append(
            replace(
                like,
                states=every_state[rows],
                actions=every_action[rows],
                termination_reason=reason,
                terminated=bool(code >= 0),
            )
        )
    return flights


def fly_over_link(
    pilot: Pilot,
    env: gymnasium.Env,
    exam: Exam,
    episodes: int,
    hover_throttle: float,
    on_flight: Callable[[Flight], None],
    throttle_sign: int = 1,
) -> int:
    """Fly `episodes` whole ones. Those that a pause or an outage cuts short are flown again, and counted."""
    pilot = _Released(pilot, exam, np.array([hover_throttle]), throttle_sign)
    flown = interrupted = 0
    while flown < episodes:
        rows = list(fly_episode(env, pilot))
        ending = rows[-1][1]
        reason, terminated = (
            ending["termination_reason"],
            ending["episode_lifecycle"]["phase"] == "terminated",
        )
        # The trainer's boundary may be tighter than we think, and hitting it earns no second try.
        terminated |= reason == "trainer_reset" and bool(
            np.linalg.norm(rows[-1][0].position_error) > STRAYED_M
        )
        if terminated or reason == "time_limit":
            steps = [step for step, info in rows if info["episode_lifecycle"].get("advanced", True)]
            on_flight(as_flight(in_the_air(steps, ending), reason, terminated))
            flown += 1
            continue
        interrupted += 1
        if interrupted > 3 * episodes + 5:
            raise HoverPilotError(
                f"{interrupted} exam episodes were cut short, the last by `{reason}`, and only {flown} "
                "ran to their end. `hoverpilot doctor` checks the Link."
            )
    return interrupted

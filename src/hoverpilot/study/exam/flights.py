"""Flies an exam's episodes, in the twin or over the Link."""

from collections.abc import Iterator
from dataclasses import replace

import gymnasium
import numpy as np

from hoverpilot.envs.fleet import Fleet
from hoverpilot.envs.recording import as_flight, in_the_air
from hoverpilot.envs.settings import Task
from hoverpilot.errors import HoverPilotError
from hoverpilot.flight import Batch
from hoverpilot.flight.flight import Flight
from hoverpilot.flight.state import THROTTLE
from hoverpilot.pilots import Pilot, Rows
from hoverpilot.pilots.flying import fly_episode, fly_fleet
from hoverpilot.pilots.policy import Policy
from hoverpilot.study.exam.rules import Exam
from hoverpilot.task import Step

BATCH, BATCH_ROWS = 250, 2_500_000  # in memory at once
SPOOL_UP_S, COLD_SINK_M_S = 1.0, 0.2
THROTTLE_FOR_1_M, THROTTLE_FOR_1_M_S = 0.5, 0.3


class _Released:
    """Neutral surfaces at hover throttle for as long as the exam says, then the pilot.

    With a `throttle_sign`, an aircraft that falls from its spawn is first held up until its motor is running.
    That counts as part of the release, or it would drift for longer than one whose motor was warm.
    """

    def __init__(self, pilot: Pilot, exam: Exam, hover_throttle: Batch, throttle_sign: int = 0) -> None:
        self._pilot, self._exam, self._throttle_sign = pilot, exam, throttle_sign
        self._neutral = np.zeros((len(hover_throttle), 4))
        self._neutral[:, THROTTLE] = hover_throttle

    def reset(self, rows: Rows = None) -> None:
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
        flown = self._pilot.act(step)
        self._pilot.reset(self._released)  # it must learn nothing from an aircraft that it does not fly yet
        return np.where(self._released[:, None], sticks, flown)


def fly_in_twin(
    pilot: Pilot, task: Task, exam: Exam, episodes: int, rng: np.random.Generator
) -> Iterator[Flight]:
    batch = min(BATCH, int(BATCH_ROWS / (exam.duration_s * task.env.rate_hz)))
    for done in range(0, episodes, batch):
        fleet = Fleet(exam.set_up(task), min(batch, episodes - done))
        fleet.start(rng)
        unspoilt = replace(pilot) if isinstance(pilot, Policy) else pilot  # with no memory of other aircraft
        yield from fly_fleet(_Released(unspoilt, exam, fleet.twin.aircraft["hover_throttle"]), fleet)


class LinkExam:
    """Episodes that a pause or an outage cuts short are flown again, and counted."""

    def __init__(self, pilot: Pilot, exam: Exam, hover_throttle: float, throttle_sign: int) -> None:
        self._pilot = _Released(pilot, exam, np.array([hover_throttle]), throttle_sign)
        self.interrupted = 0

    def fly(self, env: gymnasium.Env, episodes: int) -> Iterator[Flight]:
        flown = 0
        while flown < episodes:
            rows = list(fly_episode(env, self._pilot))
            ending = rows[-1][1]
            reason, terminated = (
                ending["termination_reason"],
                ending["episode_lifecycle"]["phase"] == "terminated",
            )
            if terminated or reason == "time_limit":
                steps = [step for step, info in rows if info["episode_lifecycle"].get("advanced", True)]
                yield as_flight(in_the_air(steps, ending), reason, terminated)
                flown += 1
                continue
            self.interrupted += 1
            if self.interrupted > 3 * episodes + 5:
                raise HoverPilotError(
                    f"{self.interrupted} exam episodes were cut short, the last by `{reason}`, and only "
                    f"{flown} ran to their end. `hoverpilot doctor` checks the Link."
                )

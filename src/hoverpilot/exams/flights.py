"""Flies an exam's episodes, in the twin or over the Link."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hoverpilot.envs.fleet import Episodes, Fleet
from hoverpilot.envs.realflight import Client, RealFlightEnv
from hoverpilot.envs.recording import as_flight, in_the_air
from hoverpilot.envs.settings import Task
from hoverpilot.errors import HoverPilotError
from hoverpilot.exams.rules import Exam
from hoverpilot.flight import Batch
from hoverpilot.flight.flight import Flight
from hoverpilot.flight.state import THROTTLE
from hoverpilot.physics.aircraft import Parameters
from hoverpilot.physics.single import Physics
from hoverpilot.pilots import Pilot, Rows
from hoverpilot.pilots.flying import fly_episode, fly_fleet
from hoverpilot.pilots.policy import Policy
from hoverpilot.task import Step
from hoverpilot.view.messages import YOU_HAVE_IT, Frame

BATCH, BATCH_ROWS = 250, 2_500_000  # in memory at once
SPOOL_UP_S, COLD_SINK_M_S = 1.0, 0.2
THROTTLE_FOR_1_M, THROTTLE_FOR_1_M_S = 0.5, 0.3
Show = Callable[[Frame], None]


class _Released:
    """Neutral surfaces at hover throttle for as long as the exam says, then the pilot.

    With a `throttle_sign`, an aircraft that falls from its spawn is first held up until its motor is running.
    That counts as part of the release, or it would drift for longer than one whose motor was warm.
    """

    def __init__(
        self, pilot: Pilot, exams: Sequence[Exam], hover_throttle: Batch, throttle_sign: int = 0
    ) -> None:
        """`exams` has one for each aircraft."""
        self._pilot, self._throttle_sign = pilot, throttle_sign
        self._release_s = np.array([exam.release_s for exam in exams])
        self._release_tilt = np.radians([exam.release_tilt_deg for exam in exams])
        self._neutral = np.zeros((len(hover_throttle), 4))
        self._neutral[:, THROTTLE] = hover_throttle

    def reset(self, rows: Rows = None) -> None:
        self._pilot.reset()
        self._released = self._release_s > 0
        self._began_s: Batch | None = None
        self._spool_up_s = 0.0

    @property
    def is_holding(self) -> bool:
        return bool(self._released.any())

    def act(self, step: Step) -> Batch:
        if not self._released.any():
            return self._pilot.act(step)
        self._began_s = step.state.time_s if self._began_s is None else self._began_s
        elapsed_s, sink_m_s = step.state.time_s - self._began_s, step.state.velocity[:, 2]
        if self._throttle_sign and elapsed_s[0] < 0.1 and sink_m_s[0] > COLD_SINK_M_S:
            self._spool_up_s = SPOOL_UP_S
        upright = step.state.tilt < self._release_tilt
        self._released &= (elapsed_s < self._release_s - 1e-9) & upright
        sticks = self._neutral.copy()
        if elapsed_s[0] < self._spool_up_s:
            more = THROTTLE_FOR_1_M * step.position_error[:, 2] + THROTTLE_FOR_1_M_S * sink_m_s
            sticks[:, THROTTLE] = (sticks[:, THROTTLE] + self._throttle_sign * more).clip(0, 1)
        if self._released.all():
            return sticks
        flown = self._pilot.act(step)
        self._pilot.reset(self._released)  # it must learn nothing from an aircraft that it does not fly yet
        return np.where(self._released[:, None], sticks, flown)


class _SideBySide:
    """Gives each exam of a fleet the gusts that its own generator would give it alone."""

    def __init__(self, rngs: Sequence[np.random.Generator]) -> None:
        self._rngs = rngs

    def random(self, shape: tuple[int, int]) -> Batch:
        return np.concatenate([rng.random((shape[0] // len(self._rngs), shape[1])) for rng in self._rngs])


def fly_in_twin(
    pilot: Pilot, task: Task, exam: Exam, episodes: int, rng: np.random.Generator
) -> Iterator[Flight]:
    return (flight for _, flight in _fly_together(pilot, task, [exam], episodes, [rng]))


def fly_exams(
    pilot: Pilot, task: Task, exams: Sequence[Exam], episodes: int, rngs: Callable[[], np.random.Generator]
) -> Iterator[tuple[Exam, Flight]]:
    """In the twin. Exams of one length share a fleet, as a step costs little more for more aircraft."""
    for group in _groups(exams):
        yield from _fly_together(pilot, task, group, episodes, [rngs() for _ in group])


@dataclass(repr=False)
class _Snapshots(Policy):
    """One network with several sets of weights, each for an equal share of the aircraft."""

    each: Sequence[dict[str, np.ndarray]] = ()

    def _decide(self, xp: Any, weights: Any, observation: Batch, last: Batch | None) -> Batch:
        size, decide = len(observation) // len(self.each), super()._decide
        shares = [slice(first, first + size) for first in range(0, len(observation), size)]
        decided = [
            decide(xp, its_weights, observation[rows], None if last is None else last[rows])
            for its_weights, rows in zip(self.each, shares, strict=True)
        ]
        return np.concatenate(decided)


def fly_snapshots(
    policies: Sequence[Policy],
    task: Task,
    exams: Sequence[Exam],
    episodes: int,
    rngs: Callable[[], np.random.Generator],
) -> Iterator[tuple[int, Exam, Flight]]:
    """The flights of `fly_exams` for each policy of one learner, with its index. They share fleets too."""
    for group in _groups(exams):
        rows = len(group) * group[0].duration_s * task.env.rate_hz * episodes
        at_once = 1 if _flies_alone(group[0]) or episodes > BATCH else max(int(BATCH_ROWS / rows), 1)
        for first in range(0, len(policies), at_once):
            some = policies[first : first + at_once]
            pilot = _Snapshots(some[0].description, some[0].weights, [one.weights for one in some])
            every = group * len(some)
            flown = _fly_together(pilot, task, every, episodes, [rngs() for _ in every])
            for number, (exam, flight) in enumerate(flown):
                yield first + number // (len(group) * episodes), exam, flight


def _groups(exams: Sequence[Exam]) -> list[list[Exam]]:
    groups = defaultdict(list)
    for exam in exams:
        groups[exam.name if _flies_alone(exam) else exam.duration_s].append(exam)
    return list(groups.values())


def _flies_alone(exam: Exam) -> bool:
    return bool(exam.routine or exam.conditions.cold or exam.conditions.catch)


def _fly_together(
    pilot: Pilot, task: Task, exams: Sequence[Exam], episodes: int, rngs: Sequence[np.random.Generator]
) -> Iterator[tuple[Exam, Flight]]:
    batch = min(BATCH, max(int(BATCH_ROWS / (len(exams) * exams[0].duration_s * task.env.rate_hz)), 1))
    shared_rng: Any = rngs[0] if len(rngs) == 1 else _SideBySide(rngs)
    for done in range(0, episodes, batch):
        count, drawn = min(batch, episodes - done), []
        for exam, rng in zip(exams, rngs, strict=True):
            drawn.append(Fleet(exam.set_up(task), count).draw(rng)[:count])
            if exam.ladder:
                levels = exam.ladder.levels(episodes)[done : done + count]
                exam.ladder.apply(drawn[-1].starts, levels, exam.conditions.disturbance.gust_ratio)
        each = [exam for exam in exams for _ in range(count)]
        fleet = Fleet(exams[0].set_up(task), len(each))
        fleet.start(shared_rng, Episodes.concatenate(drawn))
        fresh = replace(pilot) if isinstance(pilot, Policy) else pilot  # with no memory of other aircraft
        released = _Released(fresh, each, fleet.twin.aircraft["hover_throttle"])
        yield from zip(each, fly_fleet(released, fleet, [exam.boundary for exam in each]), strict=True)


class LinkExam:
    """Episodes that a pause or an outage cuts short are flown again, and counted."""

    def __init__(
        self, pilot: Pilot, exam: Exam, aircraft: Physics | Parameters, show: Show | None = None
    ) -> None:
        """Every pilot is released alike where `aircraft` has the true hover throttle."""
        self._pilot = _Released(pilot, [exam], np.array([aircraft.hover_throttle]), aircraft.throttle_sign)
        self._exam, self._show, self.interrupted = exam, show, 0

    def fly(
        self, task: Task, client: Client, episodes: int, rng: np.random.Generator, flown: int = 0
    ) -> Iterator[tuple[Exam, Flight]]:
        """Flies the episodes that follow the `flown` ones."""
        env, offsets = (
            RealFlightEnv(self._exam.set_up(task), lambda: client),
            self._exam.target_offsets(episodes, rng),
        )
        while flown < episodes:
            rows, env.target_offset = [], tuple(offsets[flown].tolist())
            for step, info in fly_episode(env, self._pilot):
                rows.append((step, info))
                if self._show:
                    flown_s = (step.state.time_s - rows[0][0].state.time_s).item()
                    who = "The exam holds the sticks" if self._pilot.is_holding else YOU_HAVE_IT
                    self._show(Frame(flown + 1, step, flown_s, can_steer=False, warning=who))
            ending = rows[-1][1]
            reason = ending["termination_reason"]
            terminated = ending["episode_lifecycle"]["phase"] == "terminated"
            if terminated or reason == "time_limit":
                steps = [step for step, info in rows if info["episode_lifecycle"].get("advanced", True)]
                yield self._exam, as_flight(in_the_air(steps, ending), reason, terminated)
                flown += 1
                continue
            self.interrupted += 1
            if self.interrupted > 3 * episodes + 5:
                raise HoverPilotError(
                    f"{self.interrupted} exam episodes were cut short, the last by `{reason}`, and only "
                    f"{flown} ran to their end. `hoverpilot doctor` checks the Link."
                )

"""The audit's flights: each way of hovering well or badly, flown in the twin by a scripted pilot."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hoverpilot.envs.fleet import Fleet
from hoverpilot.envs.settings import Task
from hoverpilot.exams.rules import Draw, Exam
from hoverpilot.flight import Batch
from hoverpilot.flight.flight import Flight
from hoverpilot.flight.state import ACTION_HIGH, ACTION_LOW, AILERON, ELEVATOR, RUDDER, THROTTLE
from hoverpilot.learning.reward_units import CLUMSY_NOISE
from hoverpilot.physics.envelope import roll_limits_deg_s
from hoverpilot.pilots import Rows
from hoverpilot.pilots.flying import fly_fleet
from hoverpilot.pilots.pid import Gains, PidPilot
from hoverpilot.task import Step
from hoverpilot.task.routine import Routine

STEADY, OFF_CENTRE, OFF_HEIGHT = "steady hover", "off-centre hover", "off-height hover"
DRIFT, SPIN, WOBBLE, HUGGING = "drift", "spin", "wobble", "boundary-hugging"
CRASH, CLUMSY = "early crash", "clumsy"
_KINDS = (STEADY, OFF_CENTRE, OFF_HEIGHT, DRIFT, SPIN, WOBBLE, HUGGING, CRASH)
_COUNTS = dict.fromkeys(_KINDS, 2) | {CLUMSY: 16}
OFF_CENTRE_M, OFF_HEIGHT_M, DRIFT_M_S = 0.75, 0.5, 0.2
QUICK_S = 6.0


@dataclass(frozen=True)
class Sample:
    """Flights of one kind. `typical` ones are where learning starts or should end."""

    kind: str
    flights: Sequence[Flight]
    typical: bool


class _Scripted:
    def __init__(self, task: Task, gains: Gains, kinds: np.ndarray, clumsy: Iterator[Batch]) -> None:
        self._pid, self._kinds, self._clumsy = PidPilot(task.aircraft.parameters, gains), kinds, clumsy
        boundary, target = task.env.boundary, task.env.target or (0.0, 0.0, 0.0)
        inward = -1 if target[0] > 0 else 1
        self.offsets = np.zeros((len(kinds), 3))  # north, east, up
        self.offsets[kinds == OFF_CENTRE, 0] = inward * min(OFF_CENTRE_M, boundary.limit_m / 2)
        self.offsets[kinds == OFF_HEIGHT, 2] = OFF_HEIGHT_M
        self.offsets[kinds == HUGGING, :2] = 0.95 * boundary.limit_m - target[0], -target[1]

    def reset(self, rows: Rows = None) -> None:
        self._pid.reset(rows)

    def act(self, step: Step) -> Batch:
        kinds, aircraft, time_s = self._kinds, self._pid.aircraft, step.state.time_s
        aim = step.target + self.offsets
        aim[:, 1] += (kinds == DRIFT) * DRIFT_M_S * time_s
        sticks = self._pid.act(replace(step, target=aim))
        sticks[kinds == SPIN, AILERON] = aircraft.aileron_trim - np.copysign(0.7, aircraft.aileron_trim)
        wobble = (kinds == WOBBLE) * 0.9
        sticks[:, ELEVATOR] += wobble * np.sin(5 * time_s)
        sticks[:, RUDDER] += wobble * np.cos(5 * time_s)
        sticks[kinds == CRASH, THROTTLE] = aircraft.throttle_sign < 0
        sticks[kinds == CLUMSY] = next(self._clumsy)
        return sticks.clip(ACTION_LOW, ACTION_HIGH)


def _clumsy_sticks(task: Task, action_repeat: int, rng: np.random.Generator) -> Iterator[Batch]:
    """Yields random sticks, each held for `action_repeat` steps, as a learner holds its actions."""
    while True:
        sticks = rng.normal(task.aircraft.parameters.trim, CLUMSY_NOISE, (_COUNTS[CLUMSY], 4))
        yield from itertools.repeat(sticks, action_repeat)


def fly_samples(
    task: Task, exam: Exam, gains: Gains, seed: int, *, action_repeat: int, quick: bool = False
) -> list[Sample]:
    """Flies the scripted good and bad flights, on one aircraft with no random variation."""
    nominal = replace(task.env.conditions, spread=0, trim_spread=0, sigmas=0, stick_bias=0, force_bias_m_s2=0)
    conditions = replace(nominal, released=0, cold=0, disturbance=exam.conditions.disturbance)
    episode_s = QUICK_S if quick else exam.duration_s
    env = replace(task.env, conditions=conditions, routine=_flyable(task), episode_s=episode_s)
    task = replace(task, env=env, aircraft=replace(task.aircraft, family=None))
    rng = Draw.AUDIT.rng(seed)
    kinds = np.repeat(list(_COUNTS), list(_COUNTS.values()))
    pilot = _Scripted(task, gains, kinds, _clumsy_sticks(task, action_repeat, rng))
    fleet = Fleet(task, len(kinds))
    fleet.start(rng)
    placed = np.flatnonzero(~np.isin(kinds, (CRASH, CLUMSY)))  # the rest start as in training
    fleet.hang(placed, fleet.current.target[placed] + pilot.offsets[placed])
    flights = fly_fleet(pilot, fleet)
    return [
        Sample(kind, [flights[row] for row in np.flatnonzero(kinds == kind)], kind in (STEADY, CLUMSY))
        for kind in _COUNTS
    ]


def _flyable(task: Task) -> Routine:
    """Returns the task's routine, with its roll rates limited to what the aileron can hold."""
    left, right = (0.7 * rate for rate in roll_limits_deg_s(task.aircraft.parameters))
    legs = [replace(leg, spin_deg_s=min(max(leg.spin_deg_s, -left), right)) for leg in task.env.routine.legs]
    return Routine(task.env.routine.name, tuple(legs))


def from_recorded(flights: Sequence[Flight]) -> list[Sample]:
    """Returns one sample for each of a user's recorded flights."""
    return [Sample(f"flight {number}", [one], True) for number, one in enumerate(flights) if len(one) > 1]

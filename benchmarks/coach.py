"""The coach, with scripted people, in one-minute flights from a cold spawn. Each is a first flight.

python benchmarks/coach.py [AIRFRAME...]
"""

import sys
from collections import deque
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import publish, scratch, table
from joblib import Parallel, delayed
from trainers import DT, Trainers, told_controller
from transfer import KNOWN, UNSEEN

from hoverpilot.flight import Batch
from hoverpilot.flight.state import ACTION_HIGH, ACTION_LOW, SURFACES
from hoverpilot.pilots import Rows
from hoverpilot.pilots.coach.pilot import Coach, Coaching
from hoverpilot.pilots.coach.words import Record
from hoverpilot.pilots.pid import PidPilot
from hoverpilot.pilots.policy import GENERALIST, Policy
from hoverpilot.task import Step

WELL, LETS_GO, OVERCORRECTS, WRONG_WAY = range(4)
ERRING, SKILLED = 21, 3  # people on each airframe
EVERY_S, FOR_S, LATE_STEPS = 6.0, 2.5, 12


class People:
    """Each hovers as the told controller does, with a tremor. Every few seconds, one with a fault errs."""

    def __init__(self, coach: Coach, skill: PidPilot, faults: Batch) -> None:
        self._coach, self._skill, self._faults = coach, skill, faults[:, None]
        self._rng = np.random.default_rng(0)

    def reset(self, rows: Rows = None) -> None:
        self._coach.reset()
        self._skill.reset()
        self._tremor: Batch = np.zeros(4)
        self._past: deque[Batch] = deque(maxlen=LATE_STEPS)

    def act(self, step: Step) -> Batch:
        count, trim, time_s = len(step.state), np.array(self._skill.aircraft.trim), step.state.time_s[0]
        self._skill.reset(self._coach.is_flying)  # hands that do not fly learn nothing
        self._past.append(right := self._skill.act(step))
        self._tremor = 0.9 * self._tremor + self._rng.normal(0, 0.01, (count, 4))
        if time_s % EVERY_S < DT:
            self._stick = np.arange(4) == self._rng.integers(4, size=(count, 1))
            self._push = self._rng.uniform(0.4, 1, (count, 1)) * (1, 1, 0.5, 1)
        if time_s % EVERY_S < EVERY_S - FOR_S:
            self._wrong, sticks = trim - self._push * np.sign(right - trim), right
        else:
            centred = np.where(np.isin(range(4), SURFACES), 0, trim)
            errors = [centred, trim + 3 * (self._past[0] - trim), np.where(self._stick, self._wrong, right)]
            sticks = np.select(
                [self._faults == one for one in (LETS_GO, OVERCORRECTS, WRONG_WAY)], errors, right
            )
        return self._coach.act(
            replace(step, transmitter=(sticks + self._tremor).clip(ACTION_LOW, ACTION_HIGH))
        )


def fly(airframe: str, folder: Path, faults: Batch, policy: str) -> tuple[Batch, Record]:
    trainers = Trainers(airframe, len(faults))
    coach = Coach(Policy.load(policy), Coaching(), trainers.plan.env)
    deque(trainers.fly(People(coach, told_controller(airframe, folder), faults), 60), maxlen=0)
    return trainers.lost, coach.record


def measure(airframe: str, folder: Path, policy: str = GENERALIST) -> Batch:
    lost, erring = fly(airframe, folder, np.resize((LETS_GO, OVERCORRECTS, WRONG_WAY), ERRING), policy)
    _, skilled = fly(airframe, folder, np.full(SKILLED, WELL), policy)
    return np.array([lost.sum(), ERRING, erring.saves, skilled.flown_s - skilled.alone_s, skilled.flown_s])


def row(name: str, found: Batch) -> list[str]:
    lost, flights, saves, taken_s, flown_s = found
    return [name, f"{lost:.0f} of {flights:.0f}", f"{saves / flights:.1f}", f"{taken_s / flown_s:.1%}"]


def main() -> None:
    airframes = sys.argv[1:] or (*KNOWN, *UNSEEN)
    with scratch() as folder:
        found = Parallel(-1, batch_size=1)(delayed(measure)(name, folder) for name in airframes)
    text = table(
        [
            "Airframe",
            "Lost, with a person who errs",
            "Saves a flight",
            "The coach's time, with one who hovers well",
        ],
        [*map(row, airframes, found), row("All", np.sum(found, axis=0))],
    )
    print(text) if sys.argv[1:] else publish("coach", text)


if __name__ == "__main__":
    main()

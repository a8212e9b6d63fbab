"""The generalist and the told controller on exam=catch, on each JSBSim airframe.

python benchmarks/catch.py [AIRFRAME...]
"""

import sys
from collections import deque
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import publish, scratch, table
from joblib import Parallel, delayed
from trainers import Trainers, told_controller
from transfer import KNOWN, UNSEEN

from hoverpilot.emulator.settings import Start
from hoverpilot.flight import Batch
from hoverpilot.physics.aircraft import Parameters
from hoverpilot.physics.single import Motion
from hoverpilot.physics.starts import draw_catches
from hoverpilot.pilots import Pilot, Rows
from hoverpilot.pilots.coach.pilot import Coach, Coaching
from hoverpilot.pilots.policy import GENERALIST, Policy
from hoverpilot.task import Step, leash

CATCHES, MEETINGS, LEARN_S = 30, 10, 5.0
HEADINGS = (
    "Told controller",
    "Generalist",
    "Of the told controller's catches",
    "First meeting, from level flight",
)


class LevelFlight:
    """A person who flies straight and level with a little tremor, and then throws the coach's switch."""

    def __init__(self, coach: Coach, aircraft: Parameters) -> None:
        self._coach, self._aircraft, self._rng = coach, aircraft, np.random.default_rng(0)

    def reset(self, rows: Rows = None) -> None:
        self._coach.reset()
        self._tremor: Batch = np.zeros(4)

    def act(self, step: Step) -> Batch:
        state, aircraft = step.state, self._aircraft
        nose_down, wing_down, belly_down = state.rotation[:, 2].T
        self._tremor = 0.95 * self._tremor + self._rng.normal(0, 0.02, (len(state), 4))
        directions = np.sign([aircraft.roll_authority, aircraft.pitch_authority, 1, aircraft.yaw_authority])
        aileron = -0.3 * np.arctan2(wing_down, belly_down)
        elevator = -0.15 - nose_down - 0.08 * state.velocity[:, 2]
        sticks = directions * np.stack([aileron, elevator, 0 * aileron, 0 * aileron], axis=1)
        sticks[:, 2] = aircraft.hover_throttle - 0.05 * aircraft.throttle_sign
        channels = np.full((len(state), 8), 0.5)
        channels[:, 4] = state.time_s >= LEARN_S
        sticks = (sticks + self._tremor).clip((-1, -1, 0, -1), 1)
        return self._coach.act(replace(step, transmitter=sticks, channels=channels))


def marks(trainers: Trainers, pilot: Pilot, starts: list[Motion]) -> tuple[Batch, Batch]:
    """Which of them it catches, and the height that each loses."""
    marked = trainers.take("catch", pilot, starts)
    return np.array([one.succeeded for one in marked]), np.array(
        [one.extras["height_lost_m"] for one in marked]
    )


def first_meetings(airframe: str, policy: str, aircraft: Parameters) -> tuple[Batch, Batch]:
    """A catch here ends in 5 s of hover, 15 s after the switch."""
    trainers = Trainers(airframe, MEETINGS)
    coach = Coach(Policy.load(policy), Coaching(switch=5), trainers.plan.env)
    starts = [Start(100, (speed, 0, 0), (0, 5, 0)).motion for speed in np.linspace(10, 15, MEETINGS)]
    flown = trainers.fly(LevelFlight(coach, aircraft), LEARN_S + 20, starts)
    states = [step.state for step in flown if step.state.time_s[0] >= LEARN_S]
    heights = np.array([state.altitude_m for state in states])
    still = np.all(
        [leash.at_rest(state) & (np.abs(state.rates[:, 0]) < 1) for state in states[-250:]], axis=0
    )
    return still & ~trainers.lost, heights[0] - heights.min(axis=0)


def cell(caught: Batch, lost_m: Batch) -> str:
    return f"{caught.sum()} of {len(caught)}, {np.median(lost_m):.1f} m"


def measure(airframe: str, folder: Path, policy: str = GENERALIST) -> list[tuple[Batch, Batch]]:
    trainers, drawn = Trainers(airframe, CATCHES), draw_catches(CATCHES, np.random.default_rng(1))
    starts = [Motion(**{name: one[row].tolist() for name, one in drawn.items()}) for row in range(CATCHES)]
    told, generalist = told_controller(airframe, folder), Policy.load(policy)
    deque(trainers.fly(generalist, LEARN_S), maxlen=0)
    made, ours = marks(trainers, told, starts), marks(trainers, generalist, starts)
    return [made, ours, (ours[0][made[0]], ours[1][made[0]]), first_meetings(airframe, policy, told.aircraft)]


def main() -> None:
    airframes = sys.argv[1:] or (*KNOWN, *UNSEEN)
    with scratch() as folder:
        found = Parallel(-1, batch_size=1)(delayed(measure)(name, folder) for name in airframes)
    rows = [[name, *(cell(*one) for one in columns)] for name, columns in zip(airframes, found, strict=True)]
    totals = [cell(*map(np.concatenate, zip(*column, strict=True))) for column in zip(*found, strict=True)]
    text = table(["Airframe", *HEADINGS], [*rows, ["All", *totals]])
    print(text) if sys.argv[1:] else publish("catch", text)


if __name__ == "__main__":
    main()

"""How many starts of `recovery` in the twin any pilot could save.

From each hand-over, it searches for sticks that all but stop the aircraft inside the boundary, within 4.2 s.
The search knows the aircraft exactly, and uses the cross-entropy method.
"""

from collections import Counter

import numpy as np

from hoverpilot import config
from hoverpilot.envs.fleet import Fleet
from hoverpilot.exams.flights import fly_in_twin
from hoverpilot.exams.rules import Draw
from hoverpilot.flight.state import ACTION_HIGH, ACTION_LOW
from hoverpilot.physics.starts import Starts
from hoverpilot.physics.twin import Twin
from hoverpilot.pilots.policy import Policy
from hoverpilot.task import Boundary

EPISODES, ROUNDS, TRIES, BEST = 100, 150, 512, 40
MOVES, MOVE_S = 12, 0.35


def excess_m(start: Starts, held: np.ndarray, sticks: np.ndarray, boundary: Boundary) -> np.ndarray:
    """For each try, how far it leaves the boundary, or would in another half second."""
    twin, excess = Twin(TRIES), np.full(TRIES, -np.inf)
    tries = Starts(start.bodies.repeat(TRIES), start.aircraft.repeat(TRIES))
    twin.place(np.arange(TRIES), tries, np.tile(held, (TRIES, 1)))
    for move in np.arange(MOVES).repeat(3):
        twin.advance(sticks[:, move], MOVE_S / 3)
        place, height = twin.bodies["position"][:, :2], -twin.bodies["position"][:, 2]
        edges = np.hypot(*place.T) - boundary.limit_m, height - boundary.max_altitude_m
        excess = np.max([excess, *edges, boundary.min_altitude_m - height], axis=0)
    ahead = place + 0.5 * twin.bodies["velocity"][:, :2]
    return np.maximum(excess, np.hypot(*ahead.T) - boundary.limit_m)


def can_be_saved(start: Starts, held: np.ndarray, boundary: Boundary, rng: np.random.Generator) -> bool:
    mean, spread = np.tile((0, 0, 0.7, 0), (MOVES, 1)), np.tile((0.8, 0.8, 0.25, 0.8), (MOVES, 1))
    for _ in range(ROUNDS):
        sticks = rng.normal(mean, spread, (TRIES, MOVES, 4)).clip(ACTION_LOW, ACTION_HIGH)
        if (excess := excess_m(start, held, sticks, boundary)).min() < 0:
            return True
        best = sticks[np.argsort(excess)[:BEST]]
        mean, spread = best.mean(axis=0), 0.5 * (spread + best.std(axis=0)) + 0.01
    return False


if __name__ == "__main__":
    plan, rng = config.load_plan("train", ["exam=recovery"]), np.random.default_rng(0)
    outcomes = Counter[tuple[bool, bool]]()
    starts = Fleet(plan.exam.set_up(plan.task), EPISODES).draw(Draw.EXAM.rng()).starts
    flights = fly_in_twin(Policy.load("generalist"), plan.task, plan.exam, EPISODES, Draw.EXAM.rng())
    for number, flight in enumerate(flights):
        start, row = starts[number : number + 1], plan.exam.hand_over(flight)
        for name in ("position", "velocity", "quaternion", "rates"):
            start.bodies[name] = getattr(flight.states, name)[row]
        outcomes[
            not flight.terminated, can_be_saved(start, flight.actions[row], plan.exam.boundary, rng)
        ] += 1
    for (survived, found), count in sorted(outcomes.items()):
        print(f"{count} starts: the generalist survives: {survived}; the search finds sticks: {found}")

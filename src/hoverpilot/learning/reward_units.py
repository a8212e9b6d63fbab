"""Takes the units out of a reward, so that multiplying every weight by one number changes nothing.

A design's size is what it pays for a few fixed flights. That is exact, and needs no running state.
"""

from dataclasses import replace

import numpy as np

from hoverpilot.envs.fleet import Fleet
from hoverpilot.envs.settings import Task
from hoverpilot.errors import ConfigError
from hoverpilot.flight.state import ACTION_HIGH, ACTION_LOW
from hoverpilot.learning.algorithm import Algorithm
from hoverpilot.learning.term_checks import TermWatch
from hoverpilot.task import Step, compute_reward

USUAL_SIZE = 400.0  # `balanced`'s: an alive bonus of 4, for the 100 steps that a discount of 0.99 sees
DISCOUNT = 0.99
AIRCRAFT, DECISIONS, HELD_STEPS = 64, 40, 4
CLUMSY_NOISE = (0.5, 0.5, 0.25, 0.5)  # an untrained policy's, on each stick


def unit_of(task: Task) -> float:
    """How many times larger than `balanced` the design's returns are.

    Learning runs from clumsy flights to a perfect hover, so this is the larger of what it pays for the two.
    """
    TermWatch(task)  # which refuses a broken term by its name
    # A potential changes no policy's worth, so it is no part of a design's size.
    task = replace(task, reward=task.reward.without_potentials())
    size = max(abs(_hover_return(task)), float(np.sqrt(np.mean(_clumsy_returns(task) ** 2))))
    if size == 0:
        raise ConfigError(f"reward={task.reward.name} pays 0 for every flight, so it can teach nothing.")
    return size / USUAL_SIZE


def _hover_return(task: Task) -> float:
    fleet = Fleet(task, 1)
    fleet.start(np.random.default_rng(0))
    fleet.hang(np.array([0]), fleet.current.target)
    still = Step.start(fleet.current.state, fleet.current.target, task.controls.trim, centre=(0, 0))
    return compute_reward(still, task.reward).reward.item() / (1 - DISCOUNT)


def _clumsy_returns(task: Task) -> np.ndarray:
    fleet = Fleet(replace(task, env=replace(task.env, episode_s=None)), AIRCRAFT)
    rng = np.random.default_rng(0)
    fleet.start(rng)
    returns, weights = np.zeros(AIRCRAFT), np.ones(AIRCRAFT)
    for _ in range(DECISIONS):
        sticks = rng.normal(task.controls.trim, CLUMSY_NOISE, (AIRCRAFT, 4)).clip(ACTION_LOW, ACTION_HIGH)
        for _ in range(HELD_STEPS):
            fleet.advance(sticks)
            breakdown = compute_reward(fleet.current, task.reward)
            returns += weights * breakdown.reward
            weights *= DISCOUNT * ~breakdown.termination.terminated
            fleet.twin.halt(np.flatnonzero(weights == 0))
    return returns


def learner_scale(task: Task, algo: Algorithm, scale: float | None = None) -> float:
    """What a reward is multiplied by before the learner sees it. `scale` replaces `algo.reward_scale`."""
    unit = unit_of(task)  # which also refuses a design that pays nothing
    return (scale or algo.reward_scale) / (unit if algo.normalize_reward else 1)

"""Refuses a term that is broken, or that is not a pure function of its step."""

from collections.abc import Callable
from functools import partial

import numpy as np

from hoverpilot.envs.fleet import Fleet
from hoverpilot.envs.settings import Task
from hoverpilot.errors import ConfigError
from hoverpilot.flight.state import ACTION_HIGH, ACTION_LOW
from hoverpilot.task import Step

AIRCRAFT, STEPS_APART = 8, 5
_KEEPS_STATE = (
    "gives another value for the same step, so it keeps state, draws at random, or mixes the aircraft. "
    "Training scores many aircraft and steps as one batch. For the step before, use "
    "step.memory.previous."
)


def require_pure_terms(task: Task) -> None:
    """Even those at a weight of 0, whose functions are logged."""
    fleet, rng, steps = Fleet(task, AIRCRAFT), np.random.default_rng(0), []
    fleet.start(rng)
    for _ in range(2):
        for _ in range(STEPS_APART):
            fleet.advance(rng.uniform(ACTION_LOW, ACTION_HIGH, (AIRCRAFT, 4)))
        steps.append(fleet.current)
    functions: dict[str, Callable[[Step], np.ndarray]] = {
        f"reward.terms.{name}": partial(term.measure, boundary=task.reward.boundary)
        for name, term in task.reward.terms.items()
        if term.function
    }
    functions |= {f"env.terminations.{name}": ending.holds for name, ending in task.env.terminations.items()}
    for key, function in functions.items():
        try:
            if not _is_pure(function, steps[0], steps[1]):
                raise ConfigError(f"its function {_KEEPS_STATE}")
        except ConfigError as error:
            raise ConfigError(f"{key}: {error}") from error.__cause__


def _is_pure(function: Callable[[Step], np.ndarray], early: Step, late: Step) -> bool:
    def same(values: np.ndarray, step: Step) -> bool:
        return np.allclose(values, function(step), 1e-6, 1e-12, equal_nan=True)

    first = function(late).copy()
    function(early)
    halves = slice(AIRCRAFT // 2), slice(AIRCRAFT // 2, None)
    return same(first, late) and same(first, late) and all(same(first[rows], late[rows]) for rows in halves)

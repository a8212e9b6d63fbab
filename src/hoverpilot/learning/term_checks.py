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
    "Training scores many aircraft and steps as one batch. For the step before, use step.memory.previous."
)


class TermWatch:
    """It checks every term as it is made, even those at a weight of 0, whose functions are logged.

    State may show only after a while, or only far from the target, so training calls `check` again.
    """

    def __init__(self, task: Task) -> None:
        fleet, rng, self._steps = Fleet(task, AIRCRAFT), np.random.default_rng(0), list[Step]()
        fleet.start(rng)
        for _ in range(2):
            for _ in range(STEPS_APART):
                fleet.advance(rng.uniform(ACTION_LOW, ACTION_HIGH, (AIRCRAFT, 4)))
            self._steps.append(fleet.current)
        self._functions: dict[str, Callable[[Step], np.ndarray]] = {
            f"reward.terms.{name}": partial(term.measure, boundary=task.reward.boundary)
            for name, term in task.reward.terms.items()
            if term.function
        }
        for name, ending in task.env.terminations.items():
            self._functions[f"env.terminations.{name}"] = ending.holds
        self._first: dict[str, np.ndarray] = {}
        self.check(self._steps[1])

    def check(self, latest: Step) -> None:
        for key, function in self._functions.items():
            try:
                again = function(self._steps[1]).copy()
                is_as_at_first = _are_same(self._first.setdefault(key, again), again)
                if not (is_as_at_first and _is_pure(function, self._steps[0], latest)):
                    raise ConfigError(f"its function {_KEEPS_STATE}")
            except ConfigError as error:
                raise ConfigError(f"{key}: {error}") from error.__cause__


def _is_pure(function: Callable[[Step], np.ndarray], early: Step, late: Step) -> bool:
    first, count = function(late).copy(), len(late.state)
    function(early)
    halves = [slice(count // 2), slice(count // 2, None)] if count > 1 else []
    return all(_are_same(first[rows], function(late[rows])) for rows in (slice(None), slice(None), *halves))


def _are_same(values: np.ndarray, again: np.ndarray) -> bool:
    """In float32, a matrix product rounds otherwise for another size of batch."""
    return np.allclose(values, again, 1e-4, 1e-5, equal_nan=True)

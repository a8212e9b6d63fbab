"""Refuses a term that is broken, or that is not a pure function of its step."""

import numpy as np

from hoverpilot.envs.fleet import Fleet
from hoverpilot.envs.settings import Task
from hoverpilot.errors import ConfigError
from hoverpilot.flight.state import ACTION_HIGH, ACTION_LOW
from hoverpilot.task import Boundary, Step, Term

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
    for name, term in task.reward.terms.items():
        try:
            if term.function and not _is_pure(term, task.reward.boundary, steps[0], steps[1]):
                raise ConfigError(f"{term.function} {_KEEPS_STATE}")
        except ConfigError as error:
            raise ConfigError(f"reward.terms.{name}: {error}") from error.__cause__


def _is_pure(term: Term, boundary: Boundary, early: Step, late: Step) -> bool:
    first, again, _, after = (term.measure(step, boundary).copy() for step in (late, late, early, late))
    backwards = term.measure(late[::-1], boundary)[::-1]
    return all(np.allclose(first, other, 1e-6, 0, equal_nan=True) for other in (again, after, backwards))

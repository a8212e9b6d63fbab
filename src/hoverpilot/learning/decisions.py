"""Turns recorded flights into a learner's decisions, scored with the task that it is to learn.

Reward terms and features are pure functions of a `Step`, so any flight can be scored with any design.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hoverpilot.envs.settings import Task
from hoverpilot.flight import Batch, Target
from hoverpilot.flight.flight import Flight
from hoverpilot.task import Step, compute_reward, observe
from hoverpilot.task.controls import to_unit

UPWARD_SHARE = 0.5  # of a target's sideways move, as the floor is close


class Decisions(NamedTuple):
    """A row for each decision, which holds the sticks for `action_repeat` steps."""

    observations: Batch
    earlier: Batch  # the action before, which the servos are still delivering
    actions: Batch  # -1 to 1 on each active control
    following: Batch  # the observations after
    rewards: Batch
    failed: Batch


def of_flight(flight: Flight, task: Task, action_repeat: int, reward_scale: float) -> Decisions:
    """The flight's decisions, up to its first failure by the task's own boundary and endings."""
    steps = replayed(flight)
    breakdown = compute_reward(steps, task.reward)
    failures = 1 + np.flatnonzero(breakdown.termination.terminated[1:])
    last = int(failures[0]) if len(failures) else (len(flight) - 1) // action_repeat * action_repeat
    starts = np.arange(0, last, action_repeat)
    ends = np.minimum(starts + action_repeat, last)

    def summed(rows: Batch) -> Batch:
        """Each decision's sum over the steps that follow it."""
        return np.add.reduceat(rows[1 : last + 1], starts, axis=0) if last else rows[:0]

    # A decision's steps are summed with no discount, but a potential only telescopes with it.
    less_discounted = task.reward.discount ** ((np.arange(len(flight)) - 1) % action_repeat) - 1
    shaping = sum(breakdown.terms[name] for name in task.reward.of_kind("potential"))
    rewards = reward_scale * summed(breakdown.reward + less_discounted * shaping)
    actions = summed(to_unit(flight.actions)[:, task.controls.mask]) / (ends - starts)[:, None]
    earlier = np.concatenate([actions[:1], actions[:-1]])
    observations = observe(steps, task.env.observation)
    failed = breakdown.termination.terminated[ends].astype(float)
    return Decisions(
        observations[starts], earlier, actions, observations[ends], rewards[:, None], failed[:, None]
    )


def replayed(flight: Flight) -> Step:
    """A flight's steps. One that a pause, an outage or the user's own reset cut short ends in no failure."""
    if not flight.terminated:
        return Step.replay(replace(flight, termination_reason=None))
    if flight.termination_reason == "trainer_reset":  # it crashed, wherever its target now is
        return Step.replay(replace(flight, termination_reason="altitude_too_low"))
    return Step.replay(flight)


def with_target_moved(flight: Flight, distance_m: float, rng: np.random.Generator) -> Flight:
    """The same flight, as if its target had been elsewhere. The physics do not depend on the target."""
    direction = rng.normal(size=3) * (1, 1, UPWARD_SHARE)
    move = distance_m * direction / np.linalg.norm(direction)
    commands = None if flight.commands is None else np.hstack([flight.targets + move, flight.motion])
    return replace(flight, target=Target(*(flight.target + move).tolist()), commands=commands)


def term_means(flights: Iterable[Flight], task: Task) -> dict[str, float]:
    """What each term pays for a step of these flights, under the names of its curves."""
    breakdowns = [compute_reward(replayed(flight), task.reward) for flight in flights]
    paid = [{"total": one.reward, **one.terms} for one in breakdowns]
    return {
        f"reward/{name}": float(np.concatenate([one[name][1:] for one in paid]).mean()) for name in paid[0]
    }

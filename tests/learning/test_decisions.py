"""A recorded flight gives a learner what flying it would have given."""

from dataclasses import replace

import numpy as np
import pytest
from support import emulated, flight, task

from hoverpilot.learning import decisions
from hoverpilot.learning.link_env import LinkVecEnv


@pytest.mark.parametrize("design", ["balanced", "kernels"])
def test_they_are_the_decisions_that_the_env_gave(design):
    rng, given, over = np.random.default_rng(0), [], False
    with emulated(env=("env/observation=body", f"reward={design}", "env.episode_s=1.6")) as (link, _, _):
        env = LinkVecEnv(link, 0.01, action_repeat=4)
        seen = env.begin_rollout(99, one_episode=True)
        while not over:
            action = rng.uniform(-0.3, 0.3, (1, 4)) + np.array([0.78, 0, 0.5, 0])
            following, reward, (over,), _ = env.step(action.clip(-1, 1))
            given.append((seen[0], action.clip(-1, 1)[0], reward))
            seen = following
    made = decisions.of_flight(env.new_flights[0], env.task, 4, 0.01)
    observations, actions, rewards = map(np.array, zip(*given, strict=True))
    assert len(given) == 20
    assert made.observations == pytest.approx(observations, abs=1e-4)
    assert made.actions == pytest.approx(actions, abs=1e-6)
    assert made.rewards == pytest.approx(rewards, abs=1e-6)
    assert (made.earlier[1:] == made.actions[:-1]).all()
    assert not made.failed.any()


@pytest.mark.parametrize(
    ("reason", "terminated", "boundary", "failed"),
    [
        ("link_lost", False, 6, [0, 0, 0]),
        ("trainer_reset", False, 6, [0, 0, 0]),  # the user pressed the button
        ("trainer_reset", True, 6, [0, 0, 1]),
        ("out_of_bounds", True, 6, [0, 0, 0]),  # of a tighter boundary than this run's
        ("time_limit", False, 2.4, [0, 1]),
    ],
)
def test_this_runs_boundary_says_what_failed_and_the_link_never_does(reason, terminated, boundary, failed):
    flown = replace(flight(np.arange(13) / 2.5, reason=reason), terminated=terminated)
    made = decisions.of_flight(flown, task(f"env.boundary.limit_m={boundary}"), 4, 1)
    assert made.failed.ravel().tolist() == failed


def test_a_moved_target_changes_the_error_and_not_the_flight():
    moved = decisions.with_target_moved(flight(np.zeros(5)), 0.5, np.random.default_rng(0))
    assert np.linalg.norm(decisions.replayed(moved).position_error, axis=1) == pytest.approx(0.5)
    assert (moved.states.position[:, 0] == 0).all()

from dataclasses import replace

import numpy as np
import pytest
from support import flight, step, task

from hoverpilot.envs.recording import as_flight
from hoverpilot.envs.twin import TwinEnv
from hoverpilot.task import Step, compute_reward, features, observe
from hoverpilot.task.observation import Feature


def test_body_is_the_same_at_any_heading():
    body = task("env/observation=body").env.observation
    north = observe(step(north=1, tilt_deg=10, velocity=(0.5, 0, 0)), body)
    east = observe(step(east=1, tilt_deg=10, velocity=(0, 0.5, 0), heading=np.pi / 2), body)
    assert east == pytest.approx(north, abs=1e-6)
    assert np.abs(north).max() > 1


@pytest.mark.parametrize(("speed", "expected"), [(0.01, 0.02), (-5, -2.998), (50, 5.298)])
def test_a_compressed_feature_is_linear_near_zero_and_logarithmic_far_off(speed, expected):
    feature = Feature("realflight_velocity", scale=0.5, compress=True)
    assert feature.read(step(velocity=(speed, 0, 0)))[0] == pytest.approx([expected, 0, 0], rel=1e-3)


def test_a_log_reproduces_what_the_env_saw_and_paid():
    env = TwinEnv(task("env/observation=full"))
    seen, paid, steps = [env.reset(seed=0)[0]], [], [env.current]
    env.action_space.seed(0)
    for _ in range(20):
        observation, reward, *_ = env.step(env.action_space.sample())
        seen.append(observation)
        paid.append(reward)
        steps.append(env.current)
    replayed = Step.replay(as_flight(steps))
    assert observe(replayed, env.task.env.observation) == pytest.approx(np.array(seen), abs=1e-6)
    assert compute_reward(replayed, env.task.reward).reward[1:] == pytest.approx(paid)


def test_accelerations_go_by_physics_time_and_are_zero_at_a_start():
    first = step()
    falling = replace(step(velocity=(0, 0, 0.24), rates=(0.048, 0, 0)).state, time_s=np.array([0.024]))
    later = first.advance(falling, first.action)
    assert features.force_body(first)[0] == pytest.approx([0, 0, 0])
    assert features.force_body(later)[0] == pytest.approx([-10, 0, 0])
    assert features.angular_acceleration(later)[0] == pytest.approx([2, 0, 0])


def test_the_spin_integral_leaks_is_limited_and_is_the_same_in_a_replay():
    spinning = flight([0, 0, 0], spin=-2.0)
    live = Step.start(spinning.states[:1], (0, 0, 2))
    for row in (1, 2):
        live = live.advance(spinning.states[row : row + 1], np.zeros((1, 4)))
    expected = -0.5 * 0.02 * (1 - 0.02 / 8) - 0.5 * 0.02
    assert features.spin_integral(live).item() == pytest.approx(expected)
    assert features.spin_integral(Step.replay(spinning)).ravel() == pytest.approx([0, -0.01, expected])

import itertools
import json
import shutil
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from support import read, step, task

from hoverpilot.errors import ConfigError, FormatError
from hoverpilot.pilots import network
from hoverpilot.pilots.flying import fly_episode
from hoverpilot.pilots.policy import Policy
from hoverpilot.task import Step, features, observe


@pytest.fixture
def copy(untrained, tmp_path):
    return shutil.copytree(untrained, tmp_path / "policy")


def test_an_observation_of_another_set_is_refused(untrained):
    with pytest.raises(ConfigError, match=r"observes 24 values \(`compact`\), not 12"):
        Policy.load(untrained).predict(np.zeros(12))


def test_a_policy_keeps_its_own_features(copy, untrained):
    stored = read(copy / "policy.json")
    stored["observation"]["features"][0]["scale"] = 0.1
    (copy / "policy.json").write_text(json.dumps(stored), "utf-8")
    assert (Policy.load(copy).act(step(north=0.2)) != Policy.load(untrained).act(step(north=0.2))).any()


def test_a_policy_flies_alike_whatever_the_env_observes(untrained):
    def sticks(observation, wrap=lambda env: env):
        env = gymnasium.make("HoverPilot/Twin-v0", overrides=[f"env/observation={observation}"]).unwrapped
        env.reset(seed=0)
        rows = itertools.islice(fly_episode(wrap(env), Policy.load(untrained)), 20)
        return np.concatenate([now.action for now, _ in rows])

    own = sticks("body")
    assert np.ptp(own[1:], axis=0).min() > 1e-4
    assert sticks("classic") == pytest.approx(own, abs=1e-6)
    assert sticks("body", gymnasium.wrappers.NormalizeObservation) == pytest.approx(own, abs=1e-6)


def test_a_network_that_overcorrects_its_own_sticks_does_not_buzz(untrained):
    weight = np.zeros((4, 24))
    weight[:, 15:19] = -1.5 * np.eye(4)
    description = replace(Policy.load(untrained).description, layers=("only",))
    policy = Policy(description, {"only.weight": weight, "only.bias": np.zeros(4)})
    now = Step.start(step().state, (0, 0, 2), (0.5, 0.5, 0.75, 0.5))
    for _ in range(10):
        now = now.advance(now.state, policy.act(now))
    assert now.action[0] == pytest.approx([0, 0, 0.5, 0], abs=1e-3)


@pytest.mark.parametrize(("asked", "given"), [(0.5, 0.2), (3, 1), (-30, -1)])
def test_only_a_call_far_past_full_stick_is_met_in_one_step(untrained, asked, given):
    description = replace(Policy.load(untrained).description, layers=("only",))
    policy = Policy(description, {"only.weight": np.zeros((4, 24)), "only.bias": np.full(4, asked)})
    assert policy.act(Step.start(step().state, (0, 0, 2)))[0, 1] == pytest.approx(given)


def test_a_newer_format_is_refused(copy):
    (copy / "policy.json").write_text(json.dumps(read(copy / "policy.json") | {"format_version": 4}), "utf-8")
    with pytest.raises(FormatError, match="format version 4"):
        Policy.load(copy)


def test_cut_weights_are_refused(copy):
    (copy / "policy.safetensors").write_bytes((copy / "policy.safetensors").read_bytes()[:-100])
    with pytest.raises(FormatError, match="damaged"):
        Policy.load(copy)


def test_zeros_inside_the_weights_are_found(copy):
    content = bytearray((copy / "policy.safetensors").read_bytes())
    content[8192 : 8192 + 4096] = bytes(4096)
    (copy / "policy.safetensors").write_bytes(content)
    with pytest.raises(FormatError, match="damaged"):
        Policy.load(copy)


@pytest.mark.parametrize("changes", [{"compress": True}, {"compress": True, "scale": 0.3}, {"scale": 2}])
def test_the_blend_reads_the_true_sticks_however_they_are_observed(untrained, changes):
    description = Policy.load(untrained).description
    *others, recent, last = description.observation.features
    observation = replace(description.observation, features=(*others, replace(recent, **changes), last))
    policy = Policy(
        replace(description, observation=observation, layers=("only",)),
        {"only.weight": np.zeros((4, 24)), "only.bias": np.zeros(4)},
    )
    now = Step.start(step().state, (0, 0, 2), (0.9, 0.9, 0.5, 0.9))
    for sticks in (policy.act(now), policy.predict(observe(now, observation))):
        assert sticks[0] == pytest.approx([0.54, 0.54, 0.5, 0.54], abs=1e-5)


@pytest.mark.parametrize("tilt_deg", [1e-3, 10, -60])
@pytest.mark.parametrize("heading", [0.0, 2.0, -2.5])
def test_the_classic_values_give_the_body_axes_even_straight_up(tilt_deg, heading):
    now = step(
        north=0.2, east=-0.1, altitude=2.1, tilt_deg=tilt_deg, heading=heading, velocity=(0.3, -0.2, 0.1)
    )
    turned = np.sinh(network.body_axes(np, observe(now, task().env.observation), 2.0))[0]
    error = now.state.to_body(now.position_error / (0.5, 0.5, 0.3))
    expected = np.concatenate([error, features.velocity_body(now) / 0.5, features.gravity_body(now) / 0.2])
    assert turned[:9] == pytest.approx(expected.T.ravel(), abs=1e-4)

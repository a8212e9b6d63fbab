"""Gymnasium's autoreset and render modes."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

from hoverpilot import sb3
from hoverpilot.errors import ConfigError

HOVER = np.array([0.78, 0, 0.65, 0])

TWIN, FALLS = "HoverPilot/Twin-v0", np.zeros((3, 4))


def until_an_ending(mode):
    envs = gymnasium.make_vec(TWIN, 3, autoreset_mode=mode)
    envs.reset(seed=0)
    while not (result := envs.step(FALLS))[2].any():
        pass
    assert envs.metadata["autoreset_mode"] == AutoresetMode(mode)
    return envs, *result


def test_same_step_gives_the_new_start_and_keeps_the_last_observation():
    _, last, reward, ended, *_ = until_an_ending("NextStep")
    envs, first, its_reward, its_ended, _, info = until_an_ending(AutoresetMode.SAME_STEP)
    assert (list(its_reward), list(its_ended), list(info["_final_obs"])) == (
        list(reward),
        list(ended),
        list(ended),
    )
    assert np.stack(info["final_obs"][ended]) == pytest.approx(last[ended])
    assert (first[ended, 2] > last[ended, 2]).all()
    assert first[~ended] == pytest.approx(last[~ended])
    assert (info["final_info"]["termination_reason"][ended] >= 0).all()
    assert (envs.step(FALLS)[4]["episode_lifecycle"]["steps"][ended] == 1).all()


def test_disabled_waits_for_a_reset():
    envs, _, _, ended, *_ = until_an_ending(AutoresetMode.DISABLED)
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step(FALLS)
    envs.reset(options={"reset_mask": ended})
    assert (envs.step(FALLS)[4]["episode_lifecycle"]["steps"][ended] == 1).all()


def test_render_modes():
    env = gymnasium.make(TWIN, render_mode="rgb_array_list")
    env.reset(seed=0)
    env.step(FALLS[0])
    assert [frame.ndim for frame in env.render()] == [3, 3]
    assert gymnasium.make(TWIN, render_mode="human").render_mode == "human"
    envs = gymnasium.make_vec(TWIN, 2, render_mode="rgb_array_list")
    envs.reset(seed=0)
    assert [len(frames) for frames in envs.render()] == [1, 1]
    with pytest.raises(ConfigError, match="nonsense"):
        gymnasium.make_vec(TWIN, 2, render_mode="nonsense")


def test_sb3s_env_draws_what_a_video_recorder_asks_for():
    env = sb3.make_vec_env(9)
    env.reset()
    assert (env.render_mode, env.metadata["render_fps"], env.render().ndim) == ("rgb_array", 50 / 6, 3)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_of_a_twin_env_flies_the_same_flight(duplicate):
    env = gymnasium.make("HoverPilot/Twin-v0")
    env.reset(seed=0)
    env.step(HOVER)
    other = duplicate(env)
    for _ in range(20):
        np.testing.assert_array_equal(other.step(HOVER)[0], env.step(HOVER)[0])


def test_a_masked_reset_seeds_and_aims_only_the_masked_aircraft():
    def after(seed):
        envs = gymnasium.make_vec("HoverPilot/Twin-v0", 3)
        before = envs.reset(seed=0)[0]
        mask = np.array([False, True, False])
        observation, info = envs.reset(seed=seed, options={"reset_mask": mask, "target": (1, 0, 3)})
        np.testing.assert_array_equal(observation[~mask], before[~mask])
        assert envs.step(np.tile(HOVER, (3, 1)))[4]["target_hover"]["altitude_m"].tolist() == [2, 3, 2]
        assert info["target_hover"]["north_m"].tolist() == [0, 1, 0]
        return observation[1].tolist()

    assert after(1) == after(1) != after(2)


def masks(info):
    found = {key: value.tolist() for key, value in info.items() if key.startswith("_")}
    return found | {key: masks(value) for key, value in info.items() if isinstance(value, dict)}


@pytest.mark.parametrize("mode", list(AutoresetMode))
def test_a_target_and_the_masks_end_with_an_episode_as_in_sync_vector_env(mode):
    def seen(how):
        options = {"autoreset_mode": mode}
        made = {"vector_kwargs": options} if how == "sync" else options
        still = ["env=still", "env.conditions.disturbance.wind_m_s=[0,0]"]
        envs = gymnasium.make_vec(TWIN, 2, how, overrides=still, **made)
        envs.reset(seed=0, options={"target": (1, 0, 3)})
        sticks = np.array([FALLS[0], HOVER])
        while not (result := envs.step(sticks))[2].any():
            pass
        if mode == AutoresetMode.DISABLED:
            envs.reset(options={"reset_mask": result[2]})
        ending, after = result[4], envs.step(sticks)[4]
        keys = ("_reward_breakdown", "_final_info")
        final = masks(ending.get("final_info", {})).get("_state_summary")
        return (
            after["target_hover"]["north_m"].tolist(),
            final,
            [[masks(one).get(key) for key in keys] for one in (ending, after)],
        )

    assert seen("vector_entry_point") == seen("sync")
    assert seen("sync")[0] == [0, 1]

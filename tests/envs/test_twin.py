import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common.env_checker import check_env as sb3_check_env

from hoverpilot.envs.base import summarise
from hoverpilot.envs.twin import TwinVectorEnv
from hoverpilot.task.termination import FAILURES

TWIN = "HoverPilot/Twin-v0"


@pytest.mark.filterwarnings("ignore:.*(symmetric|Box observation)")
@pytest.mark.parametrize("observation", ["classic", "body"])
def test_gymnasium_and_sb3_accept_it(observation):
    env = gymnasium.make(TWIN, overrides=[f"env/observation={observation}"]).unwrapped
    check_env(env)
    sb3_check_env(env)


def test_info_explains_the_step():
    env = gymnasium.make(TWIN, overrides=["reward=classic", "env.target=[1,2,3]"])
    assert env.reset(seed=0)[1]["episode_start_reason"] == "twin_start"
    _, reward, _, _, info = env.step([9, 0, 0.5, 0])
    terms = info["reward_breakdown"]
    assert reward == terms.pop("reward") == pytest.approx(-sum(terms.values()))
    assert info["target_hover"] == {"north_m": 1, "east_m": 2, "altitude_m": 3}
    assert info["termination_reason"] is None
    assert env.unwrapped.current.action[0, 0] == 1
    with pytest.raises(ValueError, match="NaN"):
        env.step([np.nan, 0, 0, 0])


def test_one_aircraft_is_summarised_as_a_batch_is():
    env = gymnasium.make(TWIN, overrides=["env.target=[1,2,3]"]).unwrapped
    env.reset(seed=0)
    for _ in range(10):
        *_, info = env.step([0.5, -1, 0.5, 1])
        batch = {name: values[0] for name, values in summarise(env.current).items()}
        assert info["state_summary"] == pytest.approx(batch)


def test_the_vector_env_is_native_and_resets_on_the_next_step():
    envs = gymnasium.make_vec(TWIN, 8)
    assert isinstance(envs.unwrapped, TwinVectorEnv)
    envs.reset(seed=0)
    terminated = np.zeros(8, bool)
    while not terminated.any():
        observation, reward, terminated, _, info = envs.step(np.zeros((8, 4)))
    row = terminated.argmax()
    assert FAILURES[info["termination_reason"][row]] == "altitude_too_low"
    assert reward[row] < -90
    observation, reward, terminated, _, info = envs.step(np.zeros((8, 4)))
    assert (reward[row], terminated[row], info["episode_lifecycle"]["steps"][row]) == (0, False, 0)
    assert observation[row, 2] > 0.3


def test_an_inactive_axis_is_held():
    env = gymnasium.make(TWIN, overrides=["env.controls=[elevator,throttle]"])
    env.reset(seed=0)
    for _ in range(20):
        env.step([1, 1, 0.65, 1])
    roll, pitch, yaw = env.unwrapped.current.state.rates[0]
    assert roll == yaw == 0 > pitch


def test_gymnasiums_wrappers_get_frames_that_follow_the_flight():
    env = gymnasium.wrappers.RenderCollection(gymnasium.make(TWIN, render_mode="rgb_array"))
    env.reset(seed=0)
    for _ in range(5):
        env.step([1, 1, 0, 1])
    first, *_, last = env.render()
    assert (first.dtype, first.shape[2]) == (np.uint8, 3)
    assert (first != last).any()


def test_a_cold_start_falls_onto_ground_that_a_warm_one_does_not_have():
    envs = gymnasium.make_vec(
        TWIN, 64, overrides=["env.conditions.cold=0.5", "env.conditions.cold_room_m=0.5"]
    )
    envs.reset(seed=0)
    ended_at = np.zeros(64)
    while not ended_at.all():
        observation, _, terminated, _, _ = envs.step(np.zeros((64, 4)))
        ended_at = np.where(terminated & (ended_at == 0), observation[:, 2], ended_at)
    cold = ended_at > 0.3
    assert 20 < cold.sum() < 44
    assert ended_at[cold] == pytest.approx(1.47, abs=0.04)

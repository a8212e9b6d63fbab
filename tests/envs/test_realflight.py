"""The RealFlight env over a real socket, judged by the emulator's own record."""

from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common.env_checker import check_env as sb3_check_env
from support import emulated, pid, wire

from hoverpilot import factory
from hoverpilot.envs.realflight import NotReady
from hoverpilot.envs.recording import RecordFlights
from hoverpilot.flight.logs import load_flights
from hoverpilot.pilots.flying import fly_episode

HOVER, DIVE = [0.78, 0.1, 0.75, 0.05], [0, 0, 0, 0]  # enough throttle to catch a cold spawn
IGNORED, WARM = "reset_aircraft=ignored", "cold_motor=false"


def until_it_ends(env, action):
    while True:
        *_, terminated, truncated, info = env.step(action)
        if terminated or truncated:
            return terminated, info["termination_reason"]


@pytest.mark.filterwarnings("ignore:.*(symmetric|Box observation)")
def test_gymnasium_and_sb3_accept_it():
    with factory.make_emulator(["simulator.clock=lockstep"]) as server:
        env = gymnasium.make("HoverPilot/RealFlight-v0", host=server.host, port=server.port)
        check_env(env.unwrapped, skip_close_check=True, skip_render_check=True)
        sb3_check_env(env.unwrapped)
        assert env.observation_space.shape == (12,)
        env.close()
        assert not server.emulator.injected


@pytest.mark.parametrize(
    "quirks",
    [
        (),
        (IGNORED,),
        (IGNORED, "flags_stuck=true"),
        ("reset_drops_controller=true",),
        (IGNORED, "reset_drops_controller=true"),
        ("flickering_lock=true",),
        (IGNORED, "sliding_wreck=true"),
        (IGNORED, "spawn_above_wreck=true", "flags_stuck=true"),
        ("eight_channels=true", "three_digit_exponents=true"),
        ("split_replies=true",),
        ("repeated_times=0.3",),
        (IGNORED, "uneven_frames=true"),
        ("latency_s=0.017",),
        ("speed_multiplier=2",),
        ("stale_injection=true",),
    ],
    ids=" ".join,
)
def test_episodes_start_on_a_fresh_spawn_and_obey_the_sticks(quirks):
    with emulated("reset_delay_s=0.3", *quirks, env=("env.episode_s=1.2",)) as (env, _, events):
        for action, ending in ((DIVE, True), (HOVER, False), (HOVER, False)):
            _, info = env.reset()
            kind, spawned_s = events[-1]
            assert kind == "spawn"
            assert 0 <= info["state_summary"]["time_s"] - spawned_s < 0.15
            assert info["target_hover"]["altitude_m"] == pytest.approx(2, abs=0.02)
            terminated, reason = until_it_ends(env, action)
            assert (terminated, reason) == (ending, "altitude_too_low" if ending else "time_limit")


def test_states_16_ms_apart_still_give_50_hz():
    with emulated("latency_s=0.008", env=("env.episode_s=2",)) as (env, _, _):
        assert len(list(fly_episode(env, pid()))) == 101


@pytest.mark.parametrize("flag", ["stuck", "lagging"])
def test_a_dropped_controller_is_taken_back_whatever_its_flag_does(flag):
    with emulated("reset_drops_controller=true", env=("env.episode_s=1.2",)) as (env, emulator, _):
        step, flags = env.client.step, [False, False]

        def stepping(action):
            state = step(action)
            flags.append(state.m_flightAxisControllerIsActive and flag == "lagging")
            return replace(state, m_flightAxisControllerIsActive=all(flags[-3:]))

        env.client.step = stepping
        env.reset()
        for _ in range(10):
            env.step(HOVER)
        emulator.trainer.spawn()
        assert until_it_ends(env, HOVER) == (False, "trainer_reset")
        env.reset()
        assert until_it_ends(env, HOVER) == (False, "time_limit")


def test_steps_keep_to_50_hz_of_physics_time():
    with emulated(env=("env.episode_s=2",)) as (env, _, _):
        times = [step.state.time_s[0] for step, _ in fly_episode(env, pid())]
    assert len(times) == 101
    assert times[-1] - times[0] == pytest.approx(2, abs=0.009)
    assert env.late_steps == 0


@pytest.mark.parametrize("speed", [1, 2])
def test_it_flies_in_real_time(speed):
    with emulated(
        f"speed_multiplier={speed}",
        env=("env.episode_s=0.5", "env.readiness.max_gap_s=5"),
        simulator=("simulator.clock=realtime",),
    ) as (env, _, _):
        start_s = env.reset()[1]["state_summary"]["time_s"]
        assert until_it_ends(env, HOVER) == (False, "time_limit")
    assert env.current.state.time_s[0] - start_s >= 0.49


@pytest.mark.parametrize(
    ("mishap", "reason"),
    [("pause", "paused"), ("restart", "link_lost"), ("drop", "link_lost"), ("hang", "link_lost")],
)
def test_an_outage_truncates_and_is_ridden_out(mishap, reason, tmp_path):
    with emulated("outage_s=1", env=("env.episode_s=0.2",), timeout_s=0.4) as (hover, emulator, _):
        env = RecordFlights(hover, tmp_path)
        env.reset()
        env.step(HOVER)
        emulator.suffer(mishap)
        assert until_it_ends(env, HOVER) == (False, reason)
        env.reset()
        assert until_it_ends(env, HOVER) == (False, "time_limit")
        env.close()
    flights = load_flights(tmp_path)
    assert [flight.termination_reason for flight in flights] == [reason, "time_limit"]
    steps_s = np.concatenate([np.diff(flight.states.time_s) for flight in flights])
    assert 0 < steps_s.min() <= steps_s.max() < 0.03


def test_a_reposition_ends_the_episode_on_the_state_before_it():
    with emulated(WARM) as (env, _, events):
        env.reset()
        for _ in range(15):
            env.step([0, 0, 1, 0])
        env.client.reset_aircraft()
        assert until_it_ends(env, [0, 0, 1, 0]) == (False, "trainer_reset")
        assert env.current.state.altitude_m[0] > 2.1
        assert env.current.state.time_s[0] < events[-1][1]


def test_a_trainer_that_never_resets_is_flown_live_and_its_drift_is_not_hidden():
    partial = "enabled_controls=[elevator,throttle]"
    with (
        emulated(partial, env=("env.readiness.timeout_s=2",)) as (env, _, _),
        pytest.raises(NotReady, match="restart=continue"),
    ):
        env.reset()
    with emulated(
        partial, WARM, env=("env/readiness=live", "env.controls=[elevator,throttle]", "env.episode_s=0.5")
    ) as (env, _, _):
        first = env.reset()[1]
        until_it_ends(env, [-1, 0.1, 0.8, 1])
        assert env.current.action[0] == pytest.approx([0.78, 0.1, 0.8, 0.05])
        second = env.reset()[1]
    assert second["episode_start_reason"] == "continued"
    assert second["target_hover"] == first["target_hover"]
    assert second["state_summary"]["altitude_m"] > first["state_summary"]["altitude_m"] + 0.1


def test_a_wait_has_a_deadline_and_says_what_it_was_for():
    class Paused:
        connect = close = lambda self: None
        step = lambda self, action: wire()  # noqa: E731

    env = gymnasium.make(
        "HoverPilot/RealFlight-v0", client_factory=Paused, overrides=["env.readiness.timeout_s=0.05"]
    )
    with pytest.raises(NotReady, match="physics time to advance"):
        env.reset()

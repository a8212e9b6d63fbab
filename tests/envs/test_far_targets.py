"""A target that is set far away travels there, as no policy has learnt such a dash."""

import gymnasium
import numpy as np
import pytest
from support import emulated, task

from hoverpilot.envs.target_source import TargetSource
from hoverpilot.flight.logs import load_flights
from hoverpilot.pilots.policy import Policy

WIDE = ["env.boundary.limit_m=30", "env.boundary.max_altitude_m=30"]


def test_in_the_twin_it_travels_at_a_safe_speed_and_a_near_one_is_there_at_once():
    envs = gymnasium.make_vec("HoverPilot/Twin-v0", 2, overrides=WIDE)
    envs.reset(seed=0)
    for _ in range(10):
        envs.set_target([[12, 0, 2], [3, 0, 2]])
        info = envs.step(np.tile([0.78, 0, 0.65, 0], (2, 1)))[4]
    assert info["target_hover"]["north_m"] == pytest.approx([1.2 * 0.2, 3])
    assert envs.fleet.current.target_velocity[:, 0] == pytest.approx([1.2, 0])


def test_in_open_air_set_target_takes_it_there():
    giant = ("simulator.physics=jsbsim", "simulator.airframe=giant")
    high = "simulator.start={height_m:25,attitude_deg:[0,90,0]}"
    free = ("env.readiness.open_air_m=10", "env.episode_s=null")
    with emulated("frame_rate_hz=50", env=free, simulator=(*giant, high)) as (env, *_):
        pilot = Policy.load("generalist")
        env.reset()
        for number in range(1100):
            if number == 250:
                env.set_target((11, 0, 27))
            info = env.step(pilot.act(env.current)[0])[4]
    assert [*env.current.from_centre[0], info["state_summary"]["altitude_m"]] == pytest.approx(
        [11, 0, 27], abs=0.3
    )


def test_fly_takes_it_from_the_spawn_to_a_far_env_target(hoverpilot):
    hoverpilot("fly", "simulator=emulator", "env.target=[4,0,5]", "seconds=9", "out=out")
    (flight,) = load_flights("out")
    assert np.linalg.norm(flight.targets[50] - flight.targets[0]) == pytest.approx(1.2, abs=0.05)
    assert flight.states.altitude_m[-1] == pytest.approx(5, abs=0.3)


def test_a_far_target_that_moves_is_caught_up_with():
    source = TargetSource(task(*WIDE).env, 1)
    source.begin((0, 0, 2), (0, 0), None)
    for time_s in np.arange(250) / 50:
        source.command(np.array([time_s]))
        place, motion = source.set((5 + 1.5 * time_s, 0, 2), (1.5, 0, 0), (0, 0, 0), 0)
    assert (place[0, 0], motion[0, 0]) == pytest.approx((5 + 1.5 * time_s, 1.5))

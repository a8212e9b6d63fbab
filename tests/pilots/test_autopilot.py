import warnings

import numpy as np
import pytest
from support import step, wire

from hoverpilot import Autopilot, factory
from hoverpilot.link import RFLinkClient
from hoverpilot.pilots.policy import Policy


def sticks_at(pilot, times_s):
    return [pilot(wire(time_s, altitude=1.9)) for time_s in times_s]


def test_it_decides_by_physics_time_however_often_it_is_called(trained):
    once, often = (
        sticks_at(Autopilot.load(trained, target=(0, 0, 2)), times_s)
        for times_s in (np.arange(50) / 50, np.repeat(np.arange(100) / 100, 3))
    )
    assert len(set(once)) == 50
    assert often == [sticks for sticks in once for _ in range(6)]


def test_it_warns_when_called_too_seldom_and_only_then(trained):
    with pytest.warns(UserWarning, match="trained at 50 Hz.* about 20 Hz"):
        sticks_at(Autopilot.load(trained), np.arange(30) / 20)
    with warnings.catch_warnings(action="error"):
        sticks_at(Autopilot.load(trained), np.arange(200) * 0.008)


def test_a_jump_begins_a_new_flight(trained):
    pilot, elsewhere = Autopilot.load(trained), wire(1.0, m_aircraftPositionX_MTR=5)
    sticks_at(pilot, np.arange(50) / 50)
    assert pilot(elsewhere) == Autopilot.load(trained)(elsewhere)


def test_it_flies_to_a_new_target():
    pilot = Autopilot.load()
    with (
        factory.make_emulator(["simulator.clock=lockstep"]) as server,
        RFLinkClient(server.host, server.port) as client,
    ):
        state = client.step()
        pilot.target = (state.position[0] + 1, state.position[1], 2.5)
        for _ in range(1200):
            state = client.step(pilot(state))
        assert (*state.position[:2], state.m_altitudeAGL_MTR) == pytest.approx(pilot.target, abs=0.1)
        with pytest.raises(TypeError, match="Autopilot"):
            client.step(np.zeros(4))


def test_a_policy_says_when_its_steps_have_no_past_or_another_rate(untrained):
    policy, now = Policy.load(untrained), step(velocity=(0, 0, 1))
    assert repr(policy) == "<Policy: PPO, `compact` to aileron elevator throttle rudder at 50 Hz>"
    with pytest.warns(UserWarning, match="no past"):
        [policy.act(now) for _ in range(10)]
    with pytest.warns(UserWarning, match="about 100 Hz"):
        policy.act(now.start(now.state, (0, 0, 2), dt=0.01))


@pytest.mark.parametrize("airframe", ["giant", "pattern"])
def test_it_flies_to_a_far_target_at_a_safe_speed(airframe):
    high = "simulator.start={height_m:25,attitude_deg:[0,90,0]}"
    physics = ("simulator.clock=lockstep", "simulator.physics=jsbsim", f"simulator.airframe={airframe}")
    pilot, fastest = Autopilot.load(), 0
    with (
        factory.make_emulator([*physics, high, "simulator.quirks.frame_rate_hz=50"]) as server,
        RFLinkClient(server.host, server.port) as client,
    ):
        state = client.step()
        for number in range(1250):
            if number == 250:
                pilot.target = (state.position[0], state.position[1] + 11, 27)
            state = client.step(pilot(state))
            fastest = max(fastest, np.linalg.norm(state.velocity))
    assert (*state.position[:2], state.m_altitudeAGL_MTR) == pytest.approx(pilot.target, abs=0.3)
    assert fastest < 2

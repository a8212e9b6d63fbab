import re

import pytest
from support import emulated, plan

from hoverpilot.errors import ConfigError
from hoverpilot.link import Channels, RFControlAction, RFLinkClient


def test_other_channels_are_centred_or_follow_a_stick():
    action = RFControlAction(aileron=0.5, throttle=0.8)
    assert action.to_channels()[4:] == [0.5] * 8
    assert action.to_channels(Channels("aileron", "-aileron", "throttle", 0.0))[4:8] == [0.75, 0.25, 0.8, 0]
    with pytest.raises(ConfigError, match="ch5"):
        RFLinkClient(channels={"ch5": "flaps"})


def test_an_episode_starts_in_the_fall_after_a_slow_reset():
    quirks = ("frame_rate_hz=60", "reset_gap_s=0.045", "reset_drops_controller=true")
    with emulated(*quirks, "latency_s=0.02", env=["env.readiness.timeout_s=5"]) as (env, _, _):
        info = env.reset()[1]
    assert info["episode_start_reason"] == "trainer_reset"
    assert info["state_summary"]["speed_m_s"] > 0.75


def test_a_fading_battery_is_shown_and_named(hoverpilot):
    printed = hoverpilot("fly", "simulator=emulator", "simulator.quirks.battery_s=4", "seconds=5")
    assert re.search(r"battery \d+%", printed)
    assert len(re.findall(r"The battery is at \d+%, and its thrust is fading", printed)) == 1


def test_it_waits_out_a_link_that_is_blocked_for_half_a_minute():
    assert plan("fly").env.readiness.timeout_s >= 45

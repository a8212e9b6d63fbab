"""Wiring, frame rates, batteries and wind, as RealFlight's users have them."""

import re
from dataclasses import replace

import numpy as np
import pytest
from support import CAPTURES, QUICK, emulated, plan, read

from hoverpilot.errors import ConfigError
from hoverpilot.flight.logs import load_flights
from hoverpilot.link import Channels, RFControlAction, RFLinkClient
from hoverpilot.physics.fit import fitting
from hoverpilot.study.channel_probe import ChannelProbe

FIT = plan("identify", "flights=.").fit


def test_other_channels_are_centred_or_follow_a_stick():
    action = RFControlAction(aileron=0.5, throttle=0.8)
    assert action.to_channels()[4:] == [0.5] * 8
    assert action.to_channels(Channels("aileron", "-aileron", "throttle", 0.0))[4:8] == [0.75, 0.25, 0.8, 0]
    with pytest.raises(ConfigError, match="ch5"):
        RFLinkClient(channels={"ch5": "flaps"})


@pytest.mark.parametrize(("wiring", "setting"), [(5, "ch5=aileron"), (-7, "ch7=-aileron")])
def test_doctor_finds_a_second_aileron_and_its_setting_stops_the_spin(wiring, setting, hoverpilot):
    model = ("simulator=emulator", f"simulator.quirks.second_aileron={wiring}")
    printed = hoverpilot("doctor", "probe=true", *model, status=1)
    assert re.findall(r"simulator\.channels\.(\S+)", printed) == [setting]
    short = ("episodes=1", "exam.duration_s=6", "exam.window_s=2")
    hoverpilot("evaluate", "policy=generalist", *model, f"simulator.channels.{setting}", *short, "out=exam")
    assert read("exam/metrics.json")["spin_rms_deg_s"] < 30


def test_an_episode_starts_in_the_fall_after_a_slow_reset():
    quirks = ("frame_rate_hz=60", "reset_gap_s=0.045", "reset_drops_controller=true")
    with emulated(*quirks, "latency_s=0.02", env=["env.readiness.timeout_s=5"]) as (env, _, _):
        info = env.reset()[1]
    assert info["episode_start_reason"] == "trainer_reset"
    assert info["state_summary"]["speed_m_s"] > 0.75


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(("rate_hz", "slow"), [(60, False), (40, True)])
def test_doctor_and_flying_judge_a_frame_rate_alike(rate_hz, slow, hoverpilot):
    server = ("simulator=emulator", f"simulator.quirks.frame_rate_hz={rate_hz}")
    complaint = f"RealFlight runs at {rate_hz} Hz"
    assert (complaint in hoverpilot("doctor", *server, status=slow)) == slow
    assert hoverpilot("collect", *server, "seconds=3").count(complaint) == slow
    assert re.search(r" 0 of \d+ steps late", hoverpilot("fly", *server, "seconds=2"))


def test_a_fading_battery_is_shown_and_named(hoverpilot):
    printed = hoverpilot("fly", "simulator=emulator", "simulator.quirks.battery_s=4", "seconds=5")
    assert re.search(r"battery \d+%", printed)
    assert len(re.findall(r"The battery is at \d+%, and its thrust is fading", printed)) == 1


def test_it_waits_out_a_link_that_is_blocked_for_half_a_minute():
    assert plan("fly").env.readiness.timeout_s >= 45


def authorities(flights):
    fitted = fitting.identify(flights, FIT).aircraft.parameters
    return fitted.roll_authority, fitted.pitch_authority, fitted.yaw_authority


def test_a_fit_in_wind_matches_the_calm_one_whether_the_wind_was_recorded_or_not(hoverpilot):
    for speed in (0, 2):
        air = (
            f"env.conditions.disturbance.wind_m_s=[{speed},{speed}]",
            "env.conditions.disturbance.gust_ratio=0.05",
        )
        hoverpilot("collect", "simulator.physics=jsbsim", "seconds=22", *air, f"out=wind{speed}")
    calm, windy = authorities(load_flights("wind0")), load_flights("wind2")
    assert np.hypot(*windy[0].states.wind[0, :2]) == pytest.approx(2, abs=0.3)
    assert authorities(windy) == pytest.approx(calm, rel=0.05)
    unrecorded = [replace(one, states=replace(one.states, wind=None)) for one in windy]
    assert authorities(unrecorded) == pytest.approx(calm, rel=0.15)


def test_a_good_fit_of_one_long_flight_and_one_short_is_accepted():
    if not (folder := CAPTURES.parent / "flights/refused-good-fit").is_dir():
        pytest.skip("other people's flights are not in this project")
    assert np.abs(authorities(load_flights(folder))).min() > 10


@pytest.mark.parametrize("stick", range(4))
def test_a_stick_that_moves_nothing_is_refused(stick, collected):
    flights, rng = load_flights(collected, limit=2), np.random.default_rng(0)
    for flight in flights:
        noise = rng.uniform(-0.1, 0.1, len(flight)).repeat(10)[: len(flight)]
        flight.actions[:, stick] = flight.actions[:, stick].mean() + noise
    with pytest.raises(fitting.FitError):
        fitting.identify(flights, FIT)


def test_autotune_flies_on_while_the_fit_is_unsound_and_stops_at_its_limit(hoverpilot):
    printed = hoverpilot(
        "autotune", "simulator=twin", *QUICK, "fit.min_explained=1", "max_seconds=30", "out=out", status=1
    )
    assert "Flying on, to 30 s in all" in printed
    assert sum(flight.duration_s for flight in load_flights("out/collect")) == pytest.approx(30, abs=0.2)


def test_doctor_does_not_report_a_channel_that_a_short_flight_found_by_chance(hoverpilot, monkeypatch):
    acting, by_chance = ChannelProbe.acting, [{"ch7": "rudder"}]
    monkeypatch.setattr(ChannelProbe, "acting", lambda probe: by_chance.pop() if by_chance else acting(probe))
    assert "none that is held constant" in hoverpilot(
        "doctor", "probe=true", "probe_s=3", "simulator=emulator"
    )

"""A cold motor, a near floor, mute flags and no ceiling, judged by the emulator's own record."""

import os
import threading

import pytest
from support import aircraft_file, emulated, pid

from hoverpilot.envs.recording import RecordFlights
from hoverpilot.flight.logs import load_flights
from hoverpilot.pilots.flying import fly_episode

MUTE, IGNORED = "flags_stuck=true", "reset_aircraft=ignored"
THROTTLE_ONLY = ("env/readiness=live", "env.controls=[throttle]")


def until_it_ends(env, throttle):
    while True:
        _, reward, terminated, truncated, info = env.step([0.78, 0.1, throttle, 0.05])
        if terminated or truncated:
            return reward, info


def reversed_throttle():
    return aircraft_file(throttle_sign=-1, hover_throttle=0.35)


@pytest.mark.parametrize("throttle", [0, 0.63])
@pytest.mark.parametrize("clearance_m", [0.3, 0.75])
@pytest.mark.parametrize("floor", ["stands", "breaks"])
def test_contact_is_a_failure_within_300_ms(floor, clearance_m, throttle):
    quirks = (MUTE, "cold_motor=false", f"floor={floor}", f"floor_clearance_m={clearance_m}")
    with emulated(*quirks) as (env, _, events):
        env.reset()
        reward, info = until_it_ends(env, throttle)
    assert events[-1][0] == "crash"
    assert 0 <= info["state_summary"]["time_s"] - events[-1][1] <= 0.3
    assert info["episode_lifecycle"]["airborne_until_s"] == pytest.approx(events[-1][1], abs=0.05)
    assert (info["termination_reason"], reward < -90) == ("altitude_too_low", True)


def test_an_aircraft_left_standing_is_flown_until_the_trainer_resets_it():
    with emulated(MUTE, IGNORED, "reset_delay_s=0.2") as (env, emulator, events):
        env.reset()
        until_it_ends(env, 0)
        assert emulator.trainer.on_ground
        assert not emulator.trainer.wrecked
        assert env.reset()[1]["episode_start_reason"] == "trainer_reset"
        assert events[-1][0] == "spawn"


def test_a_trainer_that_never_repositions_goes_on_from_the_air(caplog):
    with emulated(MUTE, "enabled_controls=[throttle]", env=("env.readiness.reposition_s=1",)) as (
        env,
        _,
        events,
    ):
        assert env.reset()[1]["episode_start_reason"] == "continued"
        until_it_ends(env, 0)
        assert env.reset()[1]["state_summary"]["altitude_m"] == pytest.approx(2, abs=0.25)
    assert events[-1][0] == "takeoff"
    assert "leaves the aircraft standing" in caplog.text


@pytest.mark.parametrize("backwards", [False, True])
def test_with_only_a_throttle_it_comes_back_from_above_and_below(backwards):
    airframe = [f"simulator.airframe={reversed_throttle()}"] * backwards  # of which the env is not told
    with emulated(MUTE, "enabled_controls=[throttle]", env=THROTTLE_ONLY, simulator=airframe) as (env, *_):
        for climbs in (True, False, True):
            assert env.reset()[1]["state_summary"]["altitude_m"] == pytest.approx(2, abs=0.25)
            _, info = until_it_ends(env, float(climbs != backwards))
            assert info["termination_reason"] == ("altitude_too_high" if climbs else "altitude_too_low")


@pytest.mark.parametrize("quirks", [(), ("reset_drops_controller=true", "latency_s=0.017")], ids=" ".join)
@pytest.mark.parametrize("backwards", [False, True])
def test_the_pid_pilot_catches_a_cold_spawn(backwards, quirks):
    file = reversed_throttle() if backwards else "trainer"
    known = (f"aircraft_file={file}",) * backwards
    with emulated(
        MUTE, *quirks, env=("env.episode_s=2", *known), simulator=[f"simulator.airframe={file}"]
    ) as (env, *_):
        *_, (_, info) = fly_episode(env, pid(*known))
    assert info["termination_reason"] == "time_limit"


def test_the_loop_flies_on_while_the_disk_is_stuck(tmp_path, monkeypatch):
    freed = threading.Event()
    monkeypatch.setattr(os, "fsync", lambda _: freed.wait(60))
    with emulated(env=("env.episode_s=13",)) as (hover, _, _), RecordFlights(hover, tmp_path) as env:
        assert len(list(fly_episode(env, pid()))) == 651
        assert not list(tmp_path.glob("*.parquet"))
        freed.set()
    assert [len(flight) for flight in load_flights(tmp_path)] == [651]


@pytest.mark.parametrize("mishap", ["drop", "hang"])
def test_a_first_connection_that_is_dropped_is_tried_again(mishap):
    with emulated("outage_s=0.5", timeout_s=0.2) as (env, emulator, _):
        emulator.suffer(mishap)
        assert env.reset()[1]["episode_start_reason"] == "trainer_reset"

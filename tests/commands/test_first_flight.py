"""`autotune` and its stages, on a trainer that is less kind than it might be."""

import re
from pathlib import Path

import pytest
from support import QUICK, aircraft_file, pasted, read

from hoverpilot import config, evaluate, identify, train
from hoverpilot.flight.logs import load_flights
from hoverpilot.pilots.policy import Policy

MUTE = "simulator.quirks.flags_stuck=true"
REVERSED = {"throttle_sign": -1, "hover_throttle": 0.35}


@pytest.mark.parametrize("floor", ["stands", "breaks"])
def test_collect_loses_one_flight_to_a_reversed_throttle_and_records_no_ground(floor, hoverpilot):
    where = (f"simulator.airframe={aircraft_file(**REVERSED)}", f"simulator.quirks.floor={floor}", MUTE)
    where += ("simulator.quirks.floor_clearance_m=0.35",)  # too near for the generalist to find out in time
    assert "with 1 crashes" in hoverpilot("collect", *where, "seconds=4", "out=out")
    flights = load_flights("out")
    assert min(flight.states.altitude_m.min() for flight in flights) > 1.361
    assert sum(flight.duration_s for flight in flights) == pytest.approx(4, abs=0.05)


def test_the_probe_finds_a_reversed_throttle(hoverpilot):
    airframe = f"simulator.airframe={aircraft_file(**REVERSED)}"
    printed = hoverpilot("doctor", "probe=true", "probe_s=3", "simulator=emulator", airframe, MUTE)
    assert re.search(r"throttle\s+reversed", printed)


def test_the_recovery_exam_lets_a_cold_motor_come_up_to_speed(trained, hoverpilot):
    short = ("episodes=2", "exam.duration_s=6", "exam.window_s=1")
    hoverpilot(
        "evaluate", f"policy={trained}", "exam=recovery", "simulator=emulator", MUTE, *short, "out=out"
    )
    assert read("out/metrics.json")["survival_rate"] == 1
    assert all(flight.states.tilt.max() > 0.15 for flight in load_flights("out"))


def test_a_motor_too_slow_for_the_room_is_named_and_the_flights_are_kept(hoverpilot):
    slow = f"simulator.airframe={aircraft_file(motor_lag_s=0.6)}"
    printed = hoverpilot("autotune", slow, MUTE, "out=out", status=1)
    assert re.search(r"on the ground, 0\.64 m under the spawn.*too slow", printed)
    assert "stopped in `collect`" in printed
    assert len(load_flights("out/collect")) == 12


def test_autotune_goes_on_from_each_stage_that_stopped(hoverpilot, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    arguments, times = ("simulator.airframe=foamy", "seconds=25", *QUICK, "out=out"), []
    for stage, made in ((identify, "collect/flights"), (train, "identify"), (evaluate, "policy.json")):
        with monkeypatch.context() as patch:
            patch.setattr(stage, "examine" if stage is evaluate else "run", stop)
            assert "resume=out" in hoverpilot("autotune", *arguments, status=130)
        times.append((Path("out", made), Path("out", made).stat().st_mtime_ns))
        arguments = ("resume=out",)
    assert "cannot apply" in hoverpilot("autotune", "resume=out", "reward=smooth", status=2)
    _, _, _, *next_command = pasted(hoverpilot("autotune", "resume=out").rpartition("Next: ")[2])
    assert config.load_plan("fly", next_command).simulator.twin_airframe.name == "foamy"
    assert all(path.stat().st_mtime_ns == then for path, then in times)
    assert Policy.load("out").description.controls.trim[2] == pytest.approx(0.55, rel=0.03)
    assert read("out/evaluate/exam.json")["where"] == "emulator/calm"
    assert "has finished" in hoverpilot("autotune", "resume=out", status=2)


def test_identify_warns_of_two_aircraft_and_not_of_one(hoverpilot):
    for throttle in (0.65, 0.6):
        file = f"aircraft_file={aircraft_file(hover_throttle=throttle)}"
        hoverpilot("collect", "simulator=twin", file, "seconds=30", f"out=both/{throttle}")
    assert re.search(
        r"two different aircraft: hover_throttle is 0\.(59|6[01]) .* 0\.6[456]",
        hoverpilot("identify", "flights=both"),
    )
    assert "different aircraft" not in hoverpilot("identify", "flights=both/0.6")

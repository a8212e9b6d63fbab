from pathlib import Path

import pytest
from support import QUICK, SLOW_MOTOR, aircraft_file, pasted, plan, read

from hoverpilot import config
from hoverpilot.flight.logs import load_flights
from hoverpilot.jobs import autotune, examine, identify, train
from hoverpilot.pilots.policy import Policy


def test_autotune_keeps_the_generalist_when_its_network_is_spelt_out():
    spelt = plan("autotune", "algo.params.policy_kwargs.net_arch=[128,128]")
    assert (spelt.init, spelt.steps) == ("generalist", 3_000_000)
    assert spelt.regime == "teacher"


def test_autotune_goes_on_from_each_stage_that_stopped(hoverpilot, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    arguments, times = ("simulator.airframe=foamy", "seconds=25", *QUICK, "out=out"), []
    for stage, made in ((identify, "collect/flights"), (train, "identify"), (examine, "policy.json")):
        with monkeypatch.context() as patch:
            patch.setattr(stage, "run", stop)
            assert "resume=out" in hoverpilot("autotune", *arguments, status=130)
        times.append((Path("out", made), Path("out", made).stat().st_mtime_ns))
        arguments = ("resume=out",)
    assert "cannot apply" in hoverpilot("autotune", "resume=out", "reward=smooth", status=2)
    monkeypatch.setattr(autotune, "READY", 0)
    _, _, _, *next_command = pasted(hoverpilot("autotune", "resume=out").rpartition("Next: ")[2])
    assert config.load_plan("fly", next_command).simulator.twin_airframe.name == "foamy"
    assert all(path.stat().st_mtime_ns == then for path, then in times)
    assert Policy.load("out").description.controls.trim[2] == pytest.approx(0.55, rel=0.03)
    assert read("out/evaluate/exam.json")["where"] == "emulator/calm"
    assert "has finished" in hoverpilot("autotune", "resume=out", status=2)


def test_autotune_flies_on_while_the_fit_is_unsound_and_stops_at_its_limit(hoverpilot):
    printed = hoverpilot(
        "autotune", "simulator=twin", *QUICK, "fit.min_explained=1", "max_seconds=30", "out=out", status=1
    )
    assert "Flying on, to 30 s in all" in printed
    assert sum(flight.duration_s for flight in load_flights("out/collect")) == pytest.approx(30, abs=0.2)


def test_autotune_flies_recovery_too_and_says_when_its_policy_is_not_ready(hoverpilot):
    brief = [one for one in QUICK if one != "scorecard=none"]
    printed = hoverpilot("autotune", "init=null", *brief, "out=out")
    assert read("out/recovery/exam.json")["where"] == "emulator/recovery"
    assert "The policy is not ready" in printed
    assert "0% of `recovery` on the aircraft that it flew" in printed
    assert "Next:" not in printed


@pytest.mark.slow
def test_autotune_ends_in_a_hover_with_a_slow_motor(hoverpilot):
    slow = f"simulator.airframe={aircraft_file(**SLOW_MOTOR)}"
    assert "ready to fly" in hoverpilot("autotune", slow, "out=out")

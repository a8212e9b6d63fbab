import signal
import subprocess
import sys

import pytest
from support import (
    ROOT,
    SHORT_EXAM,
    dead_port,
    over_link,
    pasted,
    plan,
    read,
    running,
    sends_signals,
    wait_for,
)

from hoverpilot import factory, identify
from hoverpilot.flight.logs import load_flights
from hoverpilot.link import RFLinkClient


def checks():
    return {check["name"]: check for check in read("out/doctor.json")["checks"]}


def test_doctor_drives_no_channel_and_frees_a_dead_transmitter(hoverpilot):
    with factory.make_emulator(
        ["simulator.clock=lockstep", "simulator.quirks.stale_injection=true"]
    ) as server:
        requests, answer = [], server.emulator.answer
        server.emulator.answer = lambda request: requests.append(request) or answer(request)
        hoverpilot("doctor", *over_link(server), "out=out")
        assert not server.emulator.injected
    exchanges = [request for request in requests if b"ExchangeData" in request]
    assert exchanges
    assert all(b"<m-selectedChannels>0<" in request for request in exchanges)
    assert checks()["frame rate"]["numbers"]["hz"] == pytest.approx(125)


def test_doctor_names_the_setting_that_mends_each_fault(hoverpilot):
    with dead_port() as port:
        assert "Enable Link" in hoverpilot("doctor", f"simulator.port={port}", status=1)
    with factory.make_emulator(["simulator.quirks.outage_s=600"]) as server:
        server.emulator.suffer("pause")
        assert "unpause" in hoverpilot("doctor", *over_link(server), status=1)


def test_the_probe_reports_signs_frames_flags_and_the_reset(hoverpilot):
    quirks = ("simulator.quirks.reset_aircraft=ignored", "simulator.quirks.reset_delay_s=0.7")
    hoverpilot(
        "doctor",
        "probe=true",
        "probe_s=3",
        "simulator=emulator",
        "simulator.physics=jsbsim",
        "simulator.airframe=park",
        *quirks,
        "out=out",
    )
    found = checks()
    assert found["controls"]["numbers"]["signs"] == {
        "aileron": "normal",
        "elevator": "reversed",
        "throttle": "normal",
        "rudder": "normal",
    }
    assert found["frames"]["ok"]
    assert found["ResetAircraft"]["numbers"] == {"honoured": False}
    assert found["reset"]["numbers"]["delay_s"] == pytest.approx(0.7, abs=0.1)
    assert "m_hasLostComponents" in found["flags"]["found"]


def test_fly_goes_on_across_resets(untrained, hoverpilot):
    assert "late" in hoverpilot(
        "fly", f"policy={untrained}", "simulator=emulator", "seconds=3", "env.boundary.limit_m=0.1", "out=out"
    )
    flights = load_flights("out")
    assert flights[0].terminated
    assert sum(flight.duration_s for flight in flights) == pytest.approx(3, abs=0.05)


@sends_signals
def test_a_signal_lands_fly_with_its_flights_and_the_transmitter():
    with (
        factory.make_emulator(["simulator.clock=lockstep"]) as server,
        running("-m", "hoverpilot.fly", "policy=pid", *over_link(server), "out=out") as process,
    ):
        wait_for(lambda: server.emulator.time_s > 101, process)
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0
        assert not server.emulator.injected
    assert load_flights("out")[-1].termination_reason == "stopped"


def test_a_cp1252_pipe_gets_no_question_marks(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    done = subprocess.run(
        [sys.executable, "-m", "hoverpilot.evaluate", "policy=pid", *SHORT_EXAM],
        capture_output=True,
        check=True,
    )
    assert b"m off" in done.stdout
    assert b"?" not in done.stdout


def test_emulate_serves_on_loopback():
    with running("-m", "hoverpilot", "emulate", "port=0") as process:
        host, port = process.stdout.readline().split()[4].split(":")
        assert host == "127.0.0.1"
        with RFLinkClient(host, int(port), timeout_s=10) as client:
            assert client.step().m_currentAircraftStatus == "CAS-FLYING"


def test_the_training_that_identify_suggests_is_autotunes():
    command, _, *overrides = identify.next_command(plan("identify", "flights=x"))
    fit = f"aircraft_file={ROOT}/tests/releases/1c1a4a4/fit/aircraft.yaml"
    by_hand, automatic = plan(command, fit, *overrides), plan("autotune")
    for part in ("env", "reward", "algo", "schedule", "init"):
        assert getattr(by_hand, part) == getattr(automatic, part)


def test_the_next_command_is_as_a_user_would_type_it(hoverpilot, tmp_path):
    (tmp_path / "my conf").mkdir()
    where = ("simulator=emulator", "simulator.airframe=foamy")
    printed = hoverpilot(
        "evaluate",
        "--config-dir",
        "my conf",
        "policy=pid",
        *where,
        "episodes=1",
        "exam.duration_s=1",
        "exam.window_s=1",
    )
    words = pasted(printed.rpartition("Next: ")[2])
    assert words[2:] == ["hoverpilot.fly", "policy=pid", *where, "--config-dir", "my conf"]

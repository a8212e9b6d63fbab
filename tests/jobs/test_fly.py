import signal
import subprocess
import sys

import pytest
from support import (
    SHORT_EXAM,
    over_link,
    running,
    sends_signals,
    wait_for,
)

from hoverpilot import factory
from hoverpilot.flight.logs import load_flights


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

import re

import pytest
from support import (
    aircraft_file,
    dead_port,
    over_link,
    read,
)

from hoverpilot import factory
from hoverpilot.diagnosis.channel_probe import ChannelProbe

MUTE = "simulator.quirks.flags_stuck=true"
REVERSED = {"throttle_sign": -1, "hover_throttle": 0.35}


def checks():
    return {check["name"]: check for check in read("out/doctor.json")["checks"]}


def test_the_probe_finds_a_reversed_throttle(hoverpilot):
    airframe = f"simulator.airframe={aircraft_file(**REVERSED)}"
    printed = hoverpilot("doctor", "probe=true", "probe_s=3", "simulator=emulator", airframe, MUTE)
    assert re.search(r"throttle\s+reversed", printed)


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


@pytest.mark.parametrize(("wiring", "setting"), [(5, "ch5=aileron"), (-7, "ch7=-aileron")])
def test_doctor_finds_a_second_aileron_and_its_setting_stops_the_spin(wiring, setting, hoverpilot):
    model = ("simulator=emulator", f"simulator.quirks.second_aileron={wiring}")
    printed = hoverpilot("doctor", "probe=true", *model, status=1)
    assert re.findall(r"simulator\.channels\.(\S+)", printed) == [setting]
    short = ("episodes=1", "exam.duration_s=6", "exam.window_s=2")
    hoverpilot("evaluate", "policy=generalist", *model, f"simulator.channels.{setting}", *short, "out=exam")
    assert read("exam/metrics.json")["spin_rms_deg_s"] < 30


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(("rate_hz", "slow"), [(60, False), (40, True)])
def test_doctor_and_flying_judge_a_frame_rate_alike(rate_hz, slow, hoverpilot):
    server = ("simulator=emulator", f"simulator.quirks.frame_rate_hz={rate_hz}")
    complaint = f"RealFlight runs at {rate_hz} Hz"
    assert (complaint in hoverpilot("doctor", *server, status=slow)) == slow
    assert hoverpilot("collect", *server, "seconds=3").count(complaint) == slow
    assert re.search(r" 0 of \d+ steps late", hoverpilot("fly", *server, "seconds=2"))


def test_doctor_does_not_report_a_channel_that_a_short_flight_found_by_chance(hoverpilot, monkeypatch):
    acting, by_chance = ChannelProbe.acting, [{"ch7": "rudder"}]
    monkeypatch.setattr(ChannelProbe, "acting", lambda probe: by_chance.pop() if by_chance else acting(probe))
    assert "none that is held constant" in hoverpilot(
        "doctor", "probe=true", "probe_s=3", "simulator=emulator"
    )

"""Against what RealFlight really sent."""

from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from support import capture, captured_log, task

from hoverpilot import factory
from hoverpilot.envs import state_to_observation
from hoverpilot.envs.lifecycle import Event, classify
from hoverpilot.link import SoapFault, parse_state, soap
from hoverpilot.link.identities import TOLERANCES, frame_errors

RESETS = {"tumble-and-reset.csv.gz": 908, "manoeuvres-and-reset.csv.gz": 626}


def test_flags_status_and_exponents_decode():
    state = parse_state(capture("return-data-200.xml"))
    assert state.m_anEngineIsRunning is state.m_flightAxisControllerIsActive is True
    assert state.m_isLocked is state.m_hasLostComponents is state.m_resetButtonHasBeenPressed is False
    assert state.m_currentAircraftStatus == "CAS-WAITINGTOLAUNCH"
    assert state.m_groundspeed_MPS == pytest.approx(4.64344e-6, rel=1e-5)
    assert state.to_flight_state().position[0] == pytest.approx([1715.962, 5575.681, -1127.371])


@pytest.mark.parametrize(
    "name", ["return-data-200.xml", "return-data-moving-1.xml", "return-data-moving-2.xml"]
)
def test_classic_is_in_realflights_own_units_and_signs(name):
    state = parse_state(capture(name))
    fields = (
        "aircraftPositionX_MTR aircraftPositionY_MTR altitudeAGL_MTR roll_DEG inclination_DEG azimuth_DEG "
    )
    fields += "velocityWorldU_MPS velocityWorldV_MPS velocityWorldW_MPS "
    fields += "pitchRate_DEGpSEC rollRate_DEGpSEC yawRate_DEGpSEC"
    assert state_to_observation(state) == pytest.approx(
        [getattr(state, f"m_{field}") for field in fields.split()], abs=1e-3
    )


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("return-data-500.xml", soap.NOT_INJECTED),
        ("inject-uav-controller-interface-500.xml", soap.ALREADY_INJECTED),
        ("restore-original-controller-device-500.xml", soap.NOTHING_TO_RESTORE),
    ],
)
def test_a_fault_is_raised_with_its_words(name, expected):
    with pytest.raises(SoapFault) as fault:
        parse_state(capture(name))
    assert (fault.value.summary, fault.value.detail) == expected


@pytest.mark.parametrize("name", RESETS)
def test_the_frame_identities_hold(name):
    misses = frame_errors(captured_log(name)[: RESETS[name]])
    assert all(misses[identity] < limit for identity, limit in TOLERANCES.items()), misses


def test_the_identities_would_notice_swapped_axes():
    log = captured_log("manoeuvres-and-reset.csv.gz")[:600]
    swapped = [
        replace(
            s,
            m_aircraftPositionX_MTR=s.m_aircraftPositionY_MTR,
            m_aircraftPositionY_MTR=s.m_aircraftPositionX_MTR,
        )
        for s in log
    ]
    assert frame_errors(swapped)["position_derivative_m_s"] > 10


@pytest.mark.parametrize("every", [1, 2, 3])
@pytest.mark.parametrize("name", RESETS)
def test_the_reset_is_found_and_no_other_even_if_its_frame_is_missed(name, every):
    log, limits = captured_log(name), task().env.readiness
    rows = range(every, len(log), every)
    found = [row for row in rows if classify(log[row - every], log[row], limits) is Event.REPOSITION]
    assert found == [int(np.ceil(RESETS[name] / every)) * every]


def test_the_emulator_answers_with_the_same_elements_in_the_same_order():
    def elements(reply):
        return [(element.tag, sorted(element.attrib)) for element in ElementTree.fromstring(reply).iter()]

    exchange = soap.encode_exchange([0.5] * 12, 4095)
    with factory.make_emulator(["simulator.clock=lockstep"]) as server:
        for request, name in (
            (exchange, "return-data-500"),
            (soap.encode_call(soap.RESTORE), "restore-original-controller-device-500"),
            (soap.encode_call(soap.INJECT), "inject-uav-controller-interface-200"),
            (soap.encode_call(soap.INJECT), "inject-uav-controller-interface-500"),
            (exchange, "return-data-200"),
            (soap.encode_call(soap.RESET), "reset-aircraft-200"),
            (soap.encode_call(soap.RESTORE), "restore-original-controller-device-200"),
        ):
            status, reply = server.emulator.answer(request)
            assert (status[:3], elements(reply)) == (name[-3:], elements(capture(f"{name}.xml")))

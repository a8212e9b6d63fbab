import itertools
import socket

import pytest

from hoverpilot import factory
from hoverpilot.link import RFControlAction, RFLinkClient, http, parse_state, soap
from hoverpilot.link.identities import TOLERANCES, frame_errors


def lockstep(*overrides):
    return factory.make_emulator(["simulator.clock=lockstep", *overrides])


def send(server, request):
    with socket.create_connection((server.host, server.port), timeout=10) as connection:
        connection.sendall(request)
        return connection.makefile("rb").read()


def fly(*overrides, action=RFControlAction(0.3, 0.4, 0.7, -0.3), frames=80):  # noqa: B008
    with lockstep(*overrides) as server, RFLinkClient(server.host, server.port) as client:
        return [client.step(action) for _ in range(frames)]


def test_lockstep_answers_before_the_sticks_act_and_repeats_exactly():
    first, second, *_ = flight = fly()
    assert first.velocity == (0, 0, 0) != second.velocity
    assert second.m_currentPhysicsTime_SEC - first.m_currentPhysicsTime_SEC == pytest.approx(0.008)
    assert abs(first.m_aircraftPositionX_MTR) > 1000
    assert fly() == flight
    assert fly("seed=1", frames=1)[0].quaternion != first.quaternion


@pytest.mark.parametrize("physics", ["twin", "jsbsim"])
def test_its_states_obey_the_real_identities_and_signs(physics):
    flight = fly(f"simulator.physics={physics}", action=RFControlAction(1, 0.5, 0.7, 0.5))
    misses = frame_errors(flight)
    assert all(misses[name] < limit for name, limit in TOLERANCES.items()), misses
    last = flight[-1]  # roll right, nose down, nose right
    assert last.m_rollRate_DEGpSEC > 0 > max(last.m_pitchRate_DEGpSEC, last.m_yawRate_DEGpSEC)


@pytest.mark.parametrize(("channels", "mask"), [([0.5] * 4, 15), ([], 0)])
def test_it_takes_other_clients_requests_past_an_idle_socket(channels, mask):
    body = soap.encode_exchange(channels, mask)
    request = (
        b"POST / HTTP/1.1\nsoapaction: ExchangeData\ncontent-length: %d\nConnection: Keep-Alive\n\n"
        % len(body)
    )
    with (
        lockstep("simulator.quirks.stale_injection=true") as server,
        socket.create_connection((server.host, server.port)),
    ):
        head, _, reply = send(server, request + body).partition(b"\r\n\r\n")
    assert b"Content-Length: %d" % len(reply) in head
    assert b"Connection: close" in head
    assert parse_state(reply).m_altitudeAGL_MTR == 2


@pytest.mark.parametrize(
    ("request_bytes", "words"),
    [
        (b"POST / HTTP/1.1\ncontent-length: 2000000\n\n", b"1 MB"),
        (b"GET / HTTP/1.1\r\n\r\n", b"400 Bad Request"),
        (http.request("x", b"<!DOCTYPE a><a/>"), b"DTD"),
        (http.request("x", soap.encode_exchange([float("nan")], 1)), b"not a finite number"),
        (http.request("x", soap.encode_call("Teleport")), b"no call"),
    ],
    ids=range(5),
)
def test_a_bad_request_is_refused_and_it_serves_on(request_bytes, words):
    with lockstep() as server:
        assert server.host == "127.0.0.1"
        assert words in send(server, request_bytes)
        assert b"200 OK" in send(server, http.request(soap.INJECT, soap.encode_call(soap.INJECT)))


def test_quirks_show_on_the_wire():
    quirks = (
        "eight_channels=true",
        "flags_stuck=true",
        "flickering_lock=true",
        "uneven_frames=true",
        "repeated_times=0.3",
        "speed_multiplier=2",
    )
    flight = fly(*(f"simulator.quirks.{quirk}" for quirk in quirks), frames=600)
    times = [state.m_currentPhysicsTime_SEC for state in flight]
    gaps = {round(after - before, 3) for before, after in itertools.pairwise(times)}
    assert {0, 0.005, 0.011, 0.06} <= gaps
    assert {state.m_isLocked for state in flight} == {True, False}
    assert not any(state.m_anEngineIsRunning or state.m_hasLostComponents for state in flight)
    assert (len(flight[0].m_channelValues_0to1), flight[0].m_currentPhysicsSpeedMultiplier) == (8, 2)


def test_exponents_can_have_three_digits():
    with lockstep(
        "simulator.quirks.three_digit_exponents=true",
        "simulator.quirks.stale_injection=true",
        "simulator.quirks.cold_motor=false",
    ) as server:
        replies = [
            send(server, http.request(soap.EXCHANGE, soap.encode_exchange([0.5, 0.5, 0.65, 0.5], 15)))
            for _ in range(3)
        ]
    assert b"E-00" in b"".join(replies)

import contextlib
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import wire

from hoverpilot.envs import gym_action_to_rf_action
from hoverpilot.link import LinkError, ProtocolError, http, parse_state, soap

REPLY = soap.encode_state(wire())
finite = st.floats(allow_nan=False, allow_infinity=False)


@given(finite, finite, st.booleans(), st.text("CAS-<&>é", min_size=1))
def test_any_state_survives_the_wire(x, rate, flag, status):
    state = replace(
        wire(),
        m_aircraftPositionX_MTR=x,
        m_yawRate_DEGpSEC=rate,
        m_isLocked=flag,
        m_currentAircraftStatus=status,
    )
    assert parse_state(soap.encode_state(state)) == state


@pytest.mark.parametrize(
    ("plain", "spelt"),
    [(b"</m-", b"\n </m-"), (b"><", b">\r\n\t<"), (b">0<", b">&#48;<"), (b">0<", b"><![CDATA[0]]><")],
)
def test_how_the_xml_is_spelt_changes_nothing(plain, spelt):
    reply = soap.encode_state(state := wire(m_airspeed_MPS=1.5))
    assert parse_state(reply.replace(plain, spelt)) == state


@given(st.integers(0, len(REPLY)), st.integers(0, 40), st.binary(max_size=8))
def test_a_damaged_reply_gives_a_link_error_or_a_true_rotation(start, length, junk):
    with contextlib.suppress(LinkError):
        state = parse_state(REPLY[:start] + junk + REPLY[start + length :])
        assert sum(part**2 for part in state.quaternion) == pytest.approx(1, abs=0.11)


@given(st.integers(0, len(REPLY)))
def test_a_message_is_not_read_until_it_is_whole(cut):
    whole = http.response("200 OK", REPLY)
    assert http.read_message(whole[:cut], b"HTTP/") is None
    assert http.read_message(whole, b"HTTP/") == ("HTTP/1.1 200 OK", REPLY)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (
            re.sub(rb"<m-altitudeAGL-MTR>.*</m-altitudeAGL-MTR>", b"", REPLY),
            "missing the field m-altitudeAGL-MTR",
        ),
        (REPLY.replace(b"<m-airspeed-MPS>0", b"<m-airspeed-MPS>NaN"), "m-airspeed-MPS is not a finite"),
        (REPLY.replace(b"<m-airspeed-MPS>0", b"<m-airspeed-MPS>1E999"), "m-airspeed-MPS is not a finite"),
        (REPLY.replace(b">false<", b">maybe<"), "neither true nor false"),
        (REPLY.replace(b"?>", b'?><!DOCTYPE a [<!ENTITY b "c">]>'), "DTD"),
        (REPLY + b" " * 1_000_000, "1 MB"),
        (
            soap.encode_state(wire(m_orientationQuaternion_W=0.0, m_orientationQuaternion_X=0.0)),
            "not a rotation",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_reply_says_what_is_wrong(reply, message):
    with pytest.raises(ProtocolError, match=message):
        parse_state(reply)


def test_actions_become_clipped_channels():
    assert gym_action_to_rf_action([-1, 0.5, 0.65, 7]).to_channels()[:4] == [0, 0.75, 0.65, 1]
    with pytest.raises(ValueError, match="NaN"):
        gym_action_to_rf_action([0, float("nan"), 0, 0])

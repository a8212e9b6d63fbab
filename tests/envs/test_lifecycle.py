import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import task, wire

from hoverpilot.envs.lifecycle import Advice, Event, Lifecycle, classify

LIMITS, BOUNDARY = task().env.readiness, task().env.boundary
gaps = st.lists(st.sampled_from([0, 0.004, 0.008, 0.02, 0.061]), min_size=2, max_size=40)


def advice(states, limits=LIMITS):
    lifecycle = Lifecycle(limits, BOUNDARY)
    return lifecycle, [lifecycle.see(state) and lifecycle.advise() for state in states]


@pytest.mark.parametrize(
    ("after", "event"),
    [
        (wire(1.008), Event.FRAME),
        (wire(1.0), Event.REPEAT),
        (wire(0.2), Event.RESTART),
        (wire(3.0), Event.GAP),
        (wire(1.008, m_aircraftPositionX_MTR=0.5), Event.REPOSITION),
        (wire(1.008, m_aircraftPositionX_MTR=0.03), Event.REPOSITION),
        (wire(1.008, m_velocityWorldW_MPS=0.0), Event.REPOSITION),
    ],
)
def test_each_way_one_state_follows_another(after, event):
    assert classify(wire(1.0), after, LIMITS) is event


@given(gaps, st.floats(-30, 30), st.floats(-30, 30), st.floats(1, 6))
def test_honest_motion_never_starts_an_episode(steps, speed, acceleration, height):
    times = [sum(steps[:count]) for count in range(len(steps))]
    states = [
        wire(
            t,
            height,
            m_aircraftPositionY_MTR=speed * t + acceleration * t * t / 2,
            m_velocityWorldU_MPS=speed + acceleration * t,
        )
        for t in times
    ]
    assert Advice.START not in advice(states)[1]


@given(gaps, st.floats(0, 0.25), st.floats(0, 8), st.booleans())
def test_it_starts_on_the_spawn_and_never_on_the_wreck(steps, wreck_height, away, flag):
    times = [sum(steps[:count]) for count in range(len(steps))]
    wreck = [wire(t, wreck_height, m_aircraftPositionX_MTR=away, m_hasLostComponents=flag) for t in times]
    lifecycle, said = advice([*wreck, wire(times[-1] + 0.02)])
    assert said.index(Advice.START) == len(wreck)
    assert lifecycle.home == (0, 0, 2)


@pytest.mark.parametrize(
    ("spawn", "key"),
    [
        (wire(1.02, m_velocityWorldW_MPS=2.0), "max_speed_m_s"),
        (wire(1.02, m_rollRate_DEGpSEC=200.0), "max_rate_deg_s"),
        (wire(1.02, 0.8), "min_altitude_m"),
        (
            wire(1.02, m_orientationQuaternion_X=math.sin(0.3), m_orientationQuaternion_W=math.cos(0.3)),
            "max_tilt_deg",
        ),
    ],
)
def test_an_unready_spawn_names_the_threshold(spawn, key):
    lifecycle, said = advice([wire(1.0, 0.15), spawn])
    assert Advice.START not in said
    assert f"env.readiness.{key}" in lifecycle.waiting_for


def test_it_presses_reset_then_closes_the_throttle():
    said = advice([wire(0.1 * count) for count in range(9)])[1]
    assert (said[1], said[2], said[-1]) == (Advice.PRESS_RESET, Advice.HOLD, Advice.CLOSE_THROTTLE)


def test_continue_takes_the_live_aircraft_once_the_clock_runs():
    said = advice([wire(1.0), wire(1.0), wire(1.008)], task("env/readiness=live").env.readiness)[1]
    assert said == [Advice.HOLD, Advice.HOLD, Advice.START]

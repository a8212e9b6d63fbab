"""Floors that our emulator does not have, and hovers that must not be taken for one."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import captured_log, flight, task

from hoverpilot.envs.lifecycle import Event, as_sample, classify
from hoverpilot.flight.ground import GroundWatch, Sample, airborne

DT = 0.008


def first_felt_s(samples):
    watch = GroundWatch(spawn_m=2.0)
    for sample in samples:
        watch.see(sample)
        if watch.on_ground:
            return sample.time_s, watch.airborne_until_s
    return None, None


def landing(floor, sink_m_s, floor_m, every):
    """Sinking steadily at a fixed throttle, it meets the floor at 0.5 s."""
    rng = np.random.default_rng(0)
    altitude_m = floor_m + 0.5 * sink_m_s
    for tick in range(1500):
        time_s, under_m = tick / 1000, floor_m - altitude_m
        if under_m > 0 and sink_m_s > 0 and floor == "bounce":
            sink_m_s *= -0.4
        elif floor == "spring":
            sink_m_s -= (900 * under_m + 40 * sink_m_s) / 1000 * (under_m > 0)
        elif time_s > 0.5 and floor in ("hard", "trembling"):
            sink_m_s = rng.uniform(-0.004, 0.004) * (floor == "trembling")
        altitude_m -= sink_m_s / 1000
        if tick % every == 0:
            yield Sample(time_s, altitude_m, sink_m_s, 1.0, 0.0, abs(sink_m_s), 0.6)


@pytest.mark.parametrize("floor", ["hard", "trembling", "spring", "bounce"])
@given(sink_m_s=st.floats(0.15, 1.0), floor_m=st.floats(0.2, 1.4), every=st.sampled_from([8, 16, 25]))
def test_any_floor_is_felt_within_300_ms(floor, sink_m_s, floor_m, every):
    felt_s, airborne_until_s = first_felt_s(landing(floor, sink_m_s, floor_m, every))
    assert 0.5 <= felt_s <= 0.8
    assert 0.35 <= airborne_until_s <= 0.55


@given(period_s=st.floats(0.4, 5), swing_m_s2=st.floats(0.3, 6))
def test_a_hover_that_bobs_under_its_spawn_is_in_the_air(period_s, swing_m_s2):
    rate = 2 * math.pi / period_s

    def at(time_s):
        sink_m_s, phase = swing_m_s2 / rate * math.sin(rate * time_s), math.cos(rate * time_s)
        altitude_m = 1.0 + swing_m_s2 / rate**2 * phase
        return Sample(time_s, altitude_m, sink_m_s, 1.0, 0.0, abs(sink_m_s), 0.6 - swing_m_s2 / 20 * phase)

    assert first_felt_s(at(row * DT) for row in range(700)) == (None, None)


def test_a_still_hover_under_its_spawn_is_in_the_air_until_it_ignores_its_throttle():
    def at(time_s):
        return Sample(time_s, 1.3, 0.001, 1.0, 0.0, 0.001, 0.6 if time_s < 2 else 0.3)

    assert 2.2 <= first_felt_s(at(row * DT) for row in range(400))[0] <= 2.3


@pytest.mark.parametrize("name", ["tumble-and-reset.csv.gz", "manoeuvres-and-reset.csv.gz"])
def test_in_realflight_it_is_felt_just_after_the_flag_and_never_in_the_air(name):
    log, watch = captured_log(name), GroundWatch(spawn_m=1000)
    touched_s, felt_s = [], []
    for before, after in itertools.pairwise(log):
        event = classify(before, after, task().env.readiness)
        if event is Event.REPOSITION:
            watch.break_off()
        if event is not Event.REPEAT:
            watch.see(as_sample(after, 0.5))
        touched_s += [after.m_currentPhysicsTime_SEC] * bool(after.m_isTouchingGround)
        felt_s += [after.m_currentPhysicsTime_SEC] * watch.on_ground
    assert 0 <= felt_s[0] - touched_s[0] <= 0.1


def test_a_recorded_flight_loses_its_rows_on_the_ground():
    sink_m_s = np.concatenate([np.full(50, 0.6), np.zeros(100), -np.linspace(0.1, 1, 50)])
    recorded = flight(np.zeros(200))
    recorded.states.velocity[:, 2], recorded.states.altitude_m[:] = sink_m_s, 2 - np.cumsum(sink_m_s) / 50
    down, up = airborne(recorded)
    assert len(down) == 50
    assert 3 < up.states.time_s[0] < 3.3

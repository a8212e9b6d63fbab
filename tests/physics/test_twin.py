import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from support import plan, task

from hoverpilot import factory
from hoverpilot.flight import GRAVITY, frames
from hoverpilot.physics.conditions import draw_aircraft
from hoverpilot.physics.single import Motion, TwinPhysics
from hoverpilot.physics.starts import draw_starts, upright
from hoverpilot.physics.twin import Twin

TRAINER = task().aircraft.parameters


def after(seconds, sticks, physics=None):
    physics = physics or TwinPhysics(TRAINER)
    physics.spawn(Motion.hanging((0, 0, -2), 0.7))
    for _ in range(round(seconds / 0.008)):
        physics.advance(sticks, (0, 0, 0), 0.008)
    return physics.motion()


def tilt_deg(motion):
    return np.degrees(np.arccos(-frames.rotation_matrix(np.array([motion.quaternion]))[0, 2, 0]))


def test_the_trainer_behaves_as_published():
    trimmed = after(3, (0.78, 0.1, 0.65, 0.05))
    assert trimmed.position == pytest.approx((0, 0, -2), abs=0.25)
    assert trimmed.rates == pytest.approx((0, 0, 0), abs=0.03)  # the servos begin at neutral
    idle = after(3, (0, 0, 0.66, 0))
    assert idle.rates[0] < 0
    assert 6 < tilt_deg(idle) < 24
    assert 5 < np.degrees(after(1, (0.78, 0.1, 0.65, 0.25)).rates[2]) < 20


def test_with_no_thrust_and_no_drag_it_falls_freely():
    bare = replace(TRAINER, axial_drag=0, delay_s=0, motor_lag_s=1e-4)
    assert after(0.4, (0, 0, 0, 0), TwinPhysics(bare)).position[2] == pytest.approx(-2 + GRAVITY * 0.4**2 / 2)


def test_the_sticks_wait_for_the_delay():
    slow = TwinPhysics(replace(TRAINER, delay_s=0.1))
    assert after(0.096, (0, 0, 1, 0), slow).velocity[2] == pytest.approx(0, abs=1e-4)
    assert after(0.2, (0, 0, 1, 0), slow).velocity[2] < -0.05


def test_the_exam_draws_aircraft_within_its_stated_spread():
    drawn = draw_aircraft(task().aircraft, plan("train").exam.conditions, 5000, np.random.default_rng(0))
    for name, spread in (("pitch_authority", 0.2), ("hover_throttle", 0.1), ("aileron_trim", 0.1)):
        ratio = drawn[name] / getattr(TRAINER, name)
        assert (ratio.min(), ratio.max()) == pytest.approx((1 - spread, 1 + spread), abs=0.005)


def test_an_unsure_parameter_is_drawn_more_widely():
    unsure = replace(task().aircraft, uncertainty={"pitch_authority": 1.0})
    drawn = draw_aircraft(unsure, task().env.conditions, 5000, np.random.default_rng(0))
    assert np.ptp(drawn["pitch_authority"]) == pytest.approx(4, abs=0.05)


@pytest.mark.parametrize(
    ("name", "throttle", "elevator"), [("park", 0.55, -1), ("sport", 0.64, 1), ("giant", 0.74, 1)]
)
def test_jsbsim_airframes_hang_on_their_propellers_and_survive_a_closed_throttle(name, throttle, elevator):
    physics = factory.make_physics(
        plan("emulate", "simulator.physics=jsbsim", f"simulator.airframe={name}").simulator
    )
    assert physics.hover_throttle == pytest.approx(throttle, abs=0.01)
    hanging = after(0.4, (0, 0.5, physics.hover_throttle, 0), physics)
    assert hanging.position[2] == pytest.approx(-2, abs=0.1)
    assert hanging.rates[1] * elevator < 0
    assert 0 < after(1.5, (0, 0, 0, 0), physics).position[2] < 9


def coasting(rates, **parameters):
    """The rates' change a second, in a hover with no air, at trim."""
    vacuum = dict.fromkeys(("roll_damping", "pitch_damping", "yaw_damping", "gyroscopic"), 0)
    aircraft = replace(TRAINER, **vacuum | {"inertia_coupling": 0} | parameters)
    trim = np.array(
        [[aircraft.aileron_trim, aircraft.elevator_trim, aircraft.hover_throttle, aircraft.rudder_trim]]
    )
    twin, start = Twin(1), upright(aircraft, np.array([0, 0, -2.0]), 0.0)
    start.bodies["rates"] = rates
    twin.place(np.arange(1), start, trim)
    twin.advance(trim, 1e-5, np.random.default_rng(0))
    return (twin.state().rates[0] - rates) / 1e-5


def test_the_couplings_are_eulers_equations():
    ix, iy, iz = inertia = np.array([0.3, 0.6, 0.86])
    pitch, yaw, rates = (iz - ix) / iy, (iy - ix) / iz, np.array([2.0, -0.7, 0.4])
    change = coasting(
        rates,
        inertia_coupling=(pitch + yaw) / 2,
        inertia_asymmetry=(pitch - yaw) / 2,
        roll_coupling=(iz - iy) / ix,
    )
    assert change == pytest.approx(-np.cross(rates, inertia * rates) / inertia, rel=1e-3)


@pytest.mark.parametrize("spin", [-3.0, 2.0])
def test_spin_drag_grows_with_the_square_of_the_spin(spin):
    assert coasting(np.array([spin, 0, 0]), spin_drag=0.25)[0] == pytest.approx(-0.25 * spin * abs(spin))


def test_a_climb_strengthens_the_surfaces():
    sticks = (TRAINER.aileron_trim, 0.5, 1, TRAINER.rudder_trim)
    plain, blown = (after(0.5, sticks, TwinPhysics(replace(TRAINER, climb_gain=gain))) for gain in (0, 0.1))
    assert blown.rates[1] < 1.05 * plain.rates[1] < 0


@pytest.mark.parametrize(
    ("name", "value"), [("elevator_trim", 0.001), ("side_bias", 0.0), ("roll_coupling", 0.0)]
)
def test_a_fitted_parameter_near_zero_varies_by_its_uncertainty(name, value):
    aircraft, conditions = (
        task().aircraft,
        task("env.conditions.stick_bias=0", "env.conditions.force_bias_m_s2=0").env.conditions,
    )
    fitted = replace(
        aircraft, parameters=replace(aircraft.parameters, **{name: value}), uncertainty={name: 0.05}
    )
    drawn = draw_aircraft(fitted, conditions, 500, np.random.default_rng(0))[name]
    assert (drawn.min(), drawn.max()) == pytest.approx((-0.1, 0.1), abs=0.005)


def test_an_aircraft_flies_alike_wherever_it_is_in_a_batch():
    rng, own = np.random.default_rng(0), task("aircraft=any")
    starts = draw_starts(own.aircraft, own.env.conditions, np.zeros(3), own.env.controls, 70, rng)
    sticks = rng.random((30, 70, 4))

    def fly(rows):
        twin = Twin(len(starts[rows]))
        twin.place(np.arange(len(twin.bodies)), starts[rows], sticks[0, rows])
        for now in sticks:
            twin.advance(now[rows], 0.02)
        return twin.state().position

    assert fly(slice(41, 42))[0] == pytest.approx(fly(slice(None))[41], abs=1e-9)


@pytest.mark.parametrize(("throttle", "exponent"), [(0.05, 0.5), (0.3, 1.7), (1, 2.9)])
def test_thrust_is_the_motors_speed_to_its_exponent(throttle, exponent):
    bare = replace(TRAINER, axial_drag=0, delay_s=0, motor_lag_s=1e-6, thrust_exponent=exponent)
    sink = after(0.008, (0, 0, throttle, 0), TwinPhysics(bare)).velocity[2]
    assert 1 - sink / 0.008 / GRAVITY == pytest.approx((throttle / 0.65) ** exponent, rel=1e-7)


def test_it_imports_where_numba_can_cache_nothing():
    nowhere = os.environ | {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
    code = "from hoverpilot.physics import kernel; assert not kernel._OPTIONS['cache']"
    subprocess.run([sys.executable, "-c", code], env=nowhere, check=True)


def test_a_tail_that_stalls_is_strongest_at_half_stick():
    def pitch_rate(stick, stall):
        changes = {"expo": 0, "elevator_trim": 0, "elevator_stall": stall, "pitch_damping": 0}
        one = TwinPhysics(
            replace(task().aircraft.parameters, **changes, delay_s=0, servo_rate=1e3, servo_lag_s=1e-4)
        )
        one.spawn(Motion.hanging((0, 0, -9), 0))
        one.advance((0.78, stick, 0.65, 0.05), (0, 0, 0), 0.02)
        return one.motion().rates[1]

    shares = [pitch_rate(stick, 4) / pitch_rate(1, 0) for stick in (0.25, 0.5, 1)]
    assert shares == pytest.approx([0.2, 0.25, 0.2], abs=0.003)

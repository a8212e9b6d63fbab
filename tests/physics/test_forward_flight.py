from dataclasses import replace

import numpy as np
import pytest
import yaml
from support import ROOT, plan, task

from hoverpilot import factory
from hoverpilot.common.validation import parse
from hoverpilot.emulator.settings import Start
from hoverpilot.envs.fleet import Fleet
from hoverpilot.flight import GRAVITY, frames
from hoverpilot.physics.aircraft import Aircraft
from hoverpilot.physics.jsbsim.airframe import AIRFRAMES
from hoverpilot.physics.single import Motion, TwinPhysics
from hoverpilot.physics.starts import upright
from hoverpilot.physics.twin import Twin

AEROBAT = task("aircraft=aerobat").aircraft.parameters
INSTANT = replace(AEROBAT, delay_s=0, servo_lag_s=1e-5, servo_rate=1e6, motor_lag_s=1e-5)


def jsbsim(airframe):
    return factory.make_physics(
        plan("emulate", "simulator.physics=jsbsim", f"simulator.airframe={airframe}").simulator
    )


def accelerations(physics, speed_m_s, angle_deg, sticks=(0, 0, 0, 0), dt=0.002):
    """Flying north at this angle of attack: north-east-down less gravity, and about the body's axes."""
    start = Start(50, (speed_m_s, 0, 0), (0, angle_deg, 0)).motion
    physics.spawn(start)
    physics.advance(sticks, (0, 0, 0), dt)
    after = physics.motion()
    return np.subtract(after.velocity, start.velocity) / dt - (0, 0, GRAVITY), np.divide(after.rates, dt)


@pytest.mark.parametrize(
    ("release", "position"),
    [
        ("1c1a4a4", (16.4147705237, 37.0858008231, -33.7587951801)),
        ("cbbfe83", (16.6776069542, 37.1631603823, -33.9128535133)),
    ],
)
def test_a_stored_aircraft_flies_as_it_did_in_release_cbbfe83(release, position):
    stored = yaml.safe_load((ROOT / f"tests/releases/{release}/fit/aircraft.yaml").read_bytes())
    aircraft, twin = parse(Aircraft, stored).parameters, Twin(1)
    twin.place(np.array([0]), upright(aircraft, np.array([0, 0, -50.0]), 0.3), np.array([aircraft.trim]))
    for step in range(200):
        twin.advance(np.array([[0.3, np.sin(step / 30), 0.9, -0.4]]), 0.02)
    assert twin.state().position[0] == pytest.approx(position, abs=1e-6)


def test_the_twins_lift_and_drag_grow_with_the_square_of_speed():
    wing = TwinPhysics(replace(INSTANT, axial_drag=0, belly_drag=0, tail_lever_m=0))
    for speed_m_s in (10, 20):
        assert accelerations(wing, speed_m_s, 0)[0][0] == pytest.approx(-0.018 * speed_m_s**2, rel=0.01)
        lift = 0.45 * speed_m_s**2 * np.radians(3)
        assert -accelerations(wing, speed_m_s, 3)[0][2] == pytest.approx(lift, rel=0.06)


@pytest.mark.parametrize("physics", ["twin", "jsbsim"])
def test_the_wing_stalls(physics):
    flown = TwinPhysics(replace(INSTANT, belly_drag=0)) if physics == "twin" else jsbsim("giant")
    lifts = [-accelerations(flown, 22, angle, dt=0.01)[0][2] for angle in (7, 15, 25)]
    assert lifts[0] < lifts[1] > lifts[2]


def test_the_twins_surfaces_work_on_airspeed_with_the_motor_stopped():
    for speed_m_s in (0, 10, 20):
        roll, pitch, _ = accelerations(
            TwinPhysics(replace(INSTANT, spool_torque=0)), speed_m_s, 0, (1, 1, 0, 0)
        )[1]
        assert (roll, pitch) == pytest.approx(
            (11 * 0.06 * speed_m_s**2, -14 * 0.011 * speed_m_s**2), rel=0.01, abs=0.01
        )


@pytest.mark.parametrize(("stick", "driven", "coupled", "ratio"), [(3, 2, 0, 0.2), (0, 0, 2, -0.02)])
def test_the_rudder_rolls_and_the_aileron_yaws(stick, driven, coupled, ratio):
    physics, sticks = TwinPhysics(INSTANT), list(INSTANT.trim)
    sticks[stick] = 1
    physics.spawn(Motion.hanging((0, 0, -2), 0))
    physics.advance(sticks, (0, 0, 0), 0.002)
    rates = physics.motion().rates
    assert rates[coupled] / rates[driven] == pytest.approx(ratio, rel=0.01)


def test_no_aircraft_of_the_family_runs_away_under_full_sticks():
    fleet, rng = Fleet(task("aircraft=any", "env.conditions.catch=1"), 2000), np.random.default_rng(0)
    fleet.start(rng)
    for _ in range(5):
        fleet.twin.advance(rng.choice([-1.0, 0, 1], (2000, 4)).clip((-1, -1, 0, -1), 1), 4.0)
        assert frames.norm(fleet.twin.state().velocity).max() < 80


@pytest.mark.parametrize("airframe", sorted(path.stem for path in AIRFRAMES.glob("*.yaml")))
def test_each_airframe_trims_in_level_flight_at_a_plausible_speed(airframe):
    """A plain autopilot holds the wings level and the height, at a hover's throttle less a fifth."""
    physics = jsbsim(airframe)
    built = plan(
        "emulate", "simulator.physics=jsbsim", f"simulator.airframe={airframe}"
    ).simulator.jsbsim_airframe
    aileron, elevator = (-1 if name in built.reversed else 1 for name in ("aileron", "elevator"))
    closed = physics.throttle_sign < 0
    throttle, pull = closed + 0.8 * (physics.hover_throttle - closed), 0.0
    physics.spawn(Start(50, (12, 0, 0), (0, 5, 0)).motion)
    for _ in range(1500):
        motion = physics.motion()
        rotation = frames.rotation_matrix(np.array([motion.quaternion]))[0]
        pull += 0.002 * motion.velocity[2]
        up = pull + 0.05 * motion.velocity[2] + rotation[2, 0]
        physics.advance((-0.4 * aileron * rotation[2, 1], -elevator * up, throttle, 0), (0, 0, 0), 0.02)
    forward, _, belly = motion.velocity @ rotation
    lift_coefficient = built.mass_kg * GRAVITY / (0.6 * forward**2 * built.wing.area_m2)
    assert abs(motion.velocity[2]) < 0.1
    assert 6 < forward < 22
    assert 0.15 < lift_coefficient < 0.9
    assert 1 < np.degrees(np.arctan2(belly, forward)) < 13

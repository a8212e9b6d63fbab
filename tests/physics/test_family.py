from dataclasses import replace

import numpy as np
import pytest
from support import plan, task

from hoverpilot.errors import ConfigError
from hoverpilot.physics.aircraft import NAMES
from hoverpilot.physics.conditions import draw_aircraft
from hoverpilot.physics.starts import draw_starts
from hoverpilot.physics.twin import Twin
from hoverpilot.pilots.teacher import TeacherInputs

ANY = task("aircraft=any").aircraft
STILL = plan("collect").env.conditions


def drawn(count=4000, **ranges):
    aircraft = replace(ANY, family=replace(ANY.family, **ranges))
    return draw_aircraft(aircraft, STILL, count, np.random.default_rng(0))


def test_every_parameter_is_drawn_and_every_wiring_occurs():
    assert set(ANY.family.draw(1, np.random.default_rng(0))) == set(NAMES)
    assert len(np.unique(np.sign(TeacherInputs(drawn()).travel), axis=0)) == 16


def test_a_larger_model_turns_more_slowly_and_its_tail_hangs_together():
    small, large = drawn(mass_kg=(0.2, 0.2), traits=None), drawn(mass_kg=(8, 8), traits=None)
    assert np.median(abs(small["pitch_authority"])) > 3 * np.median(abs(large["pitch_authority"]))
    # The wind that full throw holds against, which no model is built without.
    assert (abs(small["pitch_authority"]) / small["pitch_weathervane"]).min() > 1.5


def test_some_drag_in_a_crosswind_as_a_sheet_foam_model_does():
    indoor = 3.6  # as `identify` fits that JSBSim airframe
    assert (drawn()["belly_drag"] > indoor).mean() > 0.01


def test_some_answer_at_once_stall_or_have_a_weak_rudder_behind_a_heavy_propeller():
    many = drawn()
    kinds = (
        (many["delay_s"] == 0) & (many["servo_lag_s"] < 0.005),
        many["elevator_stall"] > 3,
        (abs(many["yaw_authority"]) < 2) & (abs(many["gyroscopic"]) > 1.5),
        many["motor_lag_s"] > 0.25,
    )
    assert min(kind.mean() for kind in kinds) > 0.02


def test_each_hangs_still_at_its_own_trim():
    starts = draw_starts(
        ANY, STILL, np.array([0, 0, -2.0]), task().env.controls, 200, np.random.default_rng(0)
    )
    sticks, twin = task().controls.from_learner(TeacherInputs(starts.aircraft).trim), Twin(200)
    twin.place(np.arange(200), starts, sticks)
    twin.advance(sticks, 0.01)
    assert np.abs(twin.state().rates).max() < 0.002
    assert np.abs(twin.state().velocity[:, 2]).max() < 1e-4


def test_a_job_that_needs_one_aircraft_keeps_to_its_seeds():
    first, second = (
        plan("collect", "simulator=twin", "aircraft=any", f"seed={n}").task.aircraft for n in (1, 2)
    )
    assert first.family is None
    assert first.parameters != second.parameters
    assert plan("emulate", "simulator.airframe=any", "seed=1").simulator.twin_airframe == first


@pytest.mark.parametrize(
    ("given", "message"), [("mass_kg=[8,1]", "lowest, highest"), ("thrust_to_weight=[0.8,2]", "cannot hover")]
)
def test_a_bad_range_is_refused(given, message):
    with pytest.raises(ConfigError, match=message):
        task("aircraft=any", f"aircraft.family.{given}")

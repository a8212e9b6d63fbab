"""Every term and feature, on one step whose values were worked out by hand.

The aircraft hangs with its belly north, so in its own axes (north, east, down) is (−down, east, north).
"""

import inspect
from dataclasses import replace
from operator import attrgetter

import numpy as np
import pytest
from support import flight, state

from hoverpilot.task import (
    Boundary,
    Feature,
    ObservationConfig,
    RewardConfig,
    Step,
    Term,
    compute_reward,
    compute_termination,
    features,
    leash,
    observe,
    terms,
)
from hoverpilot.task.controls import Controls, clip_action
from hoverpilot.task.reward import measures
from hoverpilot.task.routine import Leg, RandomLegs, Routine
from hoverpilot.task.steering import Follower
from hoverpilot.task.termination import Ending
from hoverpilot.task.trajectory import Trajectory

CYLINDER = Boundary("cylinder", 6, 0.5, 6, 0.5, 0.3)
LEGS = RandomLegs((1, 2), 1, 0.5, 2, 0.5, (0.25, 0.5), 180)
RAD = np.degrees(1)
BEFORE = replace(
    state(north=3, east=4, altitude=1.6, velocity=(1.9, -3, 2.2), rates=(-1, 0.4, 0.4)),
    time_s=np.array([-0.1]),
)


def a_step(altitude=1.5, sink=2.0):
    """The target is at (0, 0, 2), moving at (0.5, 1, −1) and rolling at 0.5."""
    now = state(north=3, east=4, altitude=altitude, velocity=(2, -3, sink), rates=(-1.5, 0.3, 0.4))
    step = Step.start(now, (0, 0, 2), (0.5, -0.1, 0.75, 0.2))
    earlier = np.array([[(0.2, 0.3, 0.75, 0.2), *[(0.1 * age, 0, 0, 0) for age in range(2, 8)]]])
    memory = replace(
        step.memory,
        actions=earlier,
        error_integral=np.array([[0.1, 0.2, 0.3]]),
        spin_integral=np.array([0.7]),
        previous=BEFORE,
    )
    return replace(step, memory=memory, motion=np.array([[0.5, 1, -1, 4, 5, 6, 0.5]]))


AHEAD_SQUARED = 4.5**2  # (3, 4) + (1.5, −4)
TERMS = {
    "horizontal_error_m": 5,
    "altitude_error_m": 0.5,
    "tilt_deg": 0,
    "unsteadiness_deg": (0.4 * 2 + 0.1 * 0.5) * RAD,
    "boundary_proximity": (2 / 3) ** 2,
    "spin_rad_s": 2,
    "error_ahead_m": 4.5,
    "spin_near_target_rad_s": 2 / (1 + AHEAD_SQUARED),
    "altitude_near_target_m": 0.5,
    "sink_m_s": 3,
    "wobble_rad_s": 0.5,
    "speed_m_s": (1.5**2 + 4**2 + 3**2) ** 0.5,
    "stick_change": 0.5,
    "alive": 1,
}
FEATURES = {
    "position_error_body": (-0.5, 4, 3),
    "error_integral_body": (-0.3, 0.2, 0.1),
    "spin_integral": (0.7,),
    "velocity_body": (-3, -4, 1.5),
    "target_velocity_body": (1, 1, 0.5),
    "target_acceleration_body": (-6, 5, 4),
    "target_spin": (0.5, -2),
    "gravity_body": (-1, 0, 0),
    "body_rates": (-1.5, 0.3, 0.4),
    "force_body": (2, 0, 1),
    "angular_acceleration": (-5, -1, 0),
    "realflight_position": (4, 3, 1.5),
    "realflight_velocity": (2, -3, 2),
    "realflight_rates": (0.3 * RAD, -1.5 * RAD, -0.4 * RAD),
}


def functions_of(module):
    return {
        name
        for name, one in inspect.getmembers(module, inspect.isfunction)
        if one.__module__ == module.__name__
    }


def test_none_is_left_out():
    assert functions_of(terms) == TERMS.keys()
    assert functions_of(features) == {*FEATURES, "recent_actions", "realflight_attitude"}


@pytest.mark.parametrize("name", TERMS)
def test_a_term(name):
    assert Term(1, name).measure(a_step(), CYLINDER) == pytest.approx([TERMS[name]], abs=1e-5)


@pytest.mark.parametrize("name", FEATURES)
def test_a_feature(name):
    assert getattr(features, name)(a_step())[0] == pytest.approx(FEATURES[name], abs=1e-9)


def test_terms_above_the_target_and_while_it_climbs():
    above = a_step(altitude=3)
    assert terms.altitude_error_m(above) == pytest.approx([1])
    assert terms.altitude_near_target_m(above) == pytest.approx([1 / (1 + AHEAD_SQUARED)])
    assert [terms.sink_m_s(one)[0] for one in (above, a_step(altitude=2), a_step(sink=-1.5))] == [0, 0, 0]
    assert terms.sink_m_s(a_step(sink=-0.5)) == pytest.approx([0.5])
    assert terms.error_ahead_m(above, seconds=2) == pytest.approx([(6**2 + 4**2) ** 0.5])


def test_a_lean():
    leaning = Step.start(state(tilt_deg=10, heading=np.radians(30)), (0, 0, 2))
    assert (terms.tilt_deg(leaning), terms.unsteadiness_deg(leaning)) == (pytest.approx([10]),) * 2
    level = replace(leaning.state, quaternion=np.array([[np.cos(0.2), 0, 0, np.sin(0.2)]]))
    banked = replace(leaning.state, quaternion=np.array([[np.cos(0.1), np.sin(0.1), 0, 0]]))
    attitudes = [features.realflight_attitude(Step.start(one, (0, 0, 2)))[0] for one in (level, banked)]
    assert attitudes == [pytest.approx((0, 0, -0.4 * RAD)), pytest.approx((0.2 * RAD, 0, 0))]
    assert features.realflight_attitude(leaning)[0, 1] == pytest.approx(80)


def test_proximity_adds_up_its_edges_within_its_own_margin():
    assert terms.boundary_proximity(a_step(altitude=4.5), CYLINDER) == pytest.approx([4 / 9 + 1 / 4])
    assert terms.boundary_proximity(a_step(altitude=7), CYLINDER, margin_ratio=1) == pytest.approx(
        [25 / 36 + 1]
    )
    for ratio in (0, 1.1):
        with pytest.raises(ValueError, match="margin_ratio"):
            terms.boundary_proximity(a_step(), CYLINDER, ratio)


def test_recent_actions_are_newest_first_with_the_throttle_from_minus_one():
    assert features.recent_actions(a_step(), 2)[0] == pytest.approx([0.5, -0.1, 0.5, 0.2, 0.2, 0.3, 0.5, 0.2])
    assert features.recent_actions(a_step(), 3, every=3)[0, ::4] == pytest.approx([0.5, 0.3, 0.6])
    assert [features.recent_actions(a_step(), count).shape for count in (1, 8)] == [(1, 4), (1, 32)]
    for count, every in ((9, 1), (0, 1), (2, 0), (3, 4)):
        with pytest.raises(ValueError, match="at most 7"):
            features.recent_actions(a_step(), count, every)


def test_a_step_remembers_its_sticks_and_leaky_integrals():
    before = a_step()
    after = before.advance(state(), np.zeros((1, 4)))
    leak = 1 - 0.02 / 8
    assert after.memory.actions[0, :, 0] == pytest.approx([0.5, 0.2, 0.2, 0.3, 0.4, 0.5, 0.6])
    assert after.memory.error_integral[0] == pytest.approx(np.array([0.1, 0.2, 0.3]) * leak + 0.15 * 0.02)
    assert after.memory.spin_integral == pytest.approx([0.7 * leak - 0.5 * 0.02])
    assert (after.memory.previous, after.motion is before.motion) == (before.state, True)
    assert (Step.start(state(), (0, 0, 2)).change_of("rates") == 0).all()


def test_a_replay_has_the_memory_that_the_flight_had():
    sticks = np.random.default_rng(0).random((10, 4))
    flown = flight(np.linspace(-0.3, 0.3, 10), spin=0.8, actions=sticks)
    step = Step.start(flown.states[:1], flown.target, sticks[:1])
    for row in range(1, 10):
        step = step.advance(flown.states[[row]], sticks[[row]])
    replayed = Step.replay(flown)[[9]].memory
    for name in ("actions", "error_integral", "spin_integral"):
        assert getattr(replayed, name) == pytest.approx(getattr(step.memory, name))
    assert replayed.before.action == pytest.approx(sticks[[8]])


def test_each_kind_of_term_and_their_sum():
    design = {
        "penalty": Term(2, "horizontal_error_m", power=2, cap=3),
        "kernel": Term(3, "horizontal_error_m", "bonus", width=10),
        "pull": Term(2, "horizontal_error_m", "potential"),
        "well": Term(4, "horizontal_error_m", "potential", width=5),
        "off": Term(0, "altitude_error_m"),
        "crash": Term(-7, kind="terminal"),
    }
    config = RewardConfig("mine", design, CYLINDER, discount=0.9)
    start = Step.start(replace(state(north=1), time_s=np.array([-0.02])), (0, 0, 2))
    step = start.advance(a_step().state, start.action)
    paid, well = compute_reward(step, config), 4 * (1 - np.exp(-1 / 25)) - 0.9 * 4 * (1 - 1 / np.e)
    expected = [18, 3 * np.exp(-0.25), 2 - 0.9 * 10, well, 0, 0]
    assert [value[0] for value in paid.terms.values()] == pytest.approx(expected)
    assert paid.reward == pytest.approx([sum(expected) - 2 * 18])
    assert {key: one[0] for key, one in measures(step, config, paid).items()} == {
        "horizontal_error_m": 5,
        "altitude_error_m": 0.5,
    }
    crashed = compute_reward(start.advance(state(north=7), start.action), config)
    assert (crashed.pull[0], crashed.crash[0]) == (2, -7)
    assert compute_reward(start, config).pull == [0]


@pytest.mark.parametrize(
    ("where", "fails"),
    [
        ({"altitude": 1.6, "velocity": (0, 0, 0.1)}, True),  # falling
        ({"altitude": 1.6, "velocity": (0, 0, 0)}, False),
        ({"altitude": 1.8, "velocity": (0, 0, 1)}, False),
        ({"north": 0.8, "east": 0.7}, True),  # strayed
        ({"north": 0.6, "east": 0.7}, False),
    ],
)
def test_a_reposition_is_a_failure_if_it_was_falling_or_had_strayed(where, fails):
    moved = replace(Step.start(state(**where), (0, 0, 2)), repositioned=np.array([True]))
    assert compute_termination(moved, CYLINDER).termination_reason[0] == ("trainer_reset" if fails else None)
    assert not compute_termination(replace(moved, repositioned=np.array([False])), CYLINDER).terminated[0]


def test_a_reposition_near_an_edge_the_ground_and_damage_are_failures():
    near = Step.start(state(north=5.8), (5.8, 0, 2), centre=(0, 0))
    assert not compute_termination(near, CYLINDER).terminated[0]
    for changed, reason in (
        (replace(near, repositioned=np.array([True])), "trainer_reset"),
        (replace(near, grounded=np.array([True])), "altitude_too_low"),
        (replace(near, state=replace(near.state, lost_components=np.array([True]))), "lost_components"),
    ):
        assert compute_termination(changed, CYLINDER).termination_reason[0] == reason


def test_the_leash_and_the_nearest_clear_place():
    assert leash.pull(np.array([[0, 0, 2.0]]), state(north=3, east=4))[0] == pytest.approx([2.4, 3.2, 0])
    assert leash.pull(np.array([[0, 0, 2.0]]), state(altitude=2.9))[0] == pytest.approx([0, 0, 0])
    states = [state(velocity=(0, speed, 0)) for speed in (0.6, 0.8, 3.1)] + [state(tilt_deg=36)]
    assert [leash.at_rest(one)[0] for one in states] == [True, False, False, False]
    assert [leash.needs_catching(one)[0] for one in states] == [False, False, True, True]
    assert CYLINDER.nearest_clear(np.array([6, 8, 9])) == pytest.approx([1.8, 2.4, 3])
    assert replace(CYLINDER, shape="box").nearest_clear(np.array([-6, 1, 0])) == pytest.approx([-3, 1, 0.75])


def test_an_observation_scales_compresses_limits_and_leads_a_moving_target():
    listed = (Feature("velocity_body", 2), Feature("body_rates", 0.5, compress=True))
    config = ObservationConfig("mine", listed, limit=2.5)
    # In 0.4 s the target moves at (2.1, 3, 1.4), so the velocity's error is (−0.1, −6, 0.6).
    seen = observe(a_step(), config)
    assert seen[0] == pytest.approx([-0.3, -2.5, -0.05, *np.arcsinh([-3, 0.6, 0.8])], abs=1e-6)
    assert seen.dtype == np.float32
    told = replace(config, limit=None).with_features(
        [Feature("body_rates"), Feature("target_acceleration_body")]
    )
    assert observe(a_step(), told)[0, [0, 1, 2, 6, 7, 8]] == pytest.approx([-1.5, -2, 0.75, -6, 5, 4])
    assert [told.columns(one) for one in (features.target_acceleration_body, features.force_body)] == [
        range(6, 9),
        range(0),
    ]


def test_controls_that_are_not_active_stay_at_their_trim():
    controls = Controls(("elevator", "throttle"), (0.7, 0.1, 0.6, 0.05))
    assert controls.hold_inactive(np.array([1, 1, 1, 1])) == pytest.approx([0.7, 1, 1, 0.05])
    assert controls.from_learner(np.array([[0.5, -0.5]]))[0] == pytest.approx([0.7, 0.5, 0.25, 0.05])
    with pytest.raises(ValueError, match="NaN"):
        clip_action([0, np.nan, 0, 0], (4,))


def test_steps_that_are_joined_come_apart_as_they_were():
    first = replace(a_step(), grounded=np.array([True]), centre=np.array([[1.0, 2.0]]))
    second = first.advance(state(east=1), np.ones((1, 4)), np.array([False]), (np.ones((1, 3)), None))
    joined = Step.concatenate([first, second], with_before=True)
    paths = (
        "action target centre dt grounded target_motion state.position memory.actions memory.error_integral"
    )
    for row, step in enumerate((first, second)):
        for path in (*paths.split(), "memory.spin_integral", "memory.previous.position"):
            assert attrgetter(path)(joined[[row]]) == pytest.approx(attrgetter(path)(step)), path
    assert joined.memory.before.action == pytest.approx(np.tile(first.action, (2, 1)))
    assert list(joined.grounded) == [True, False]


@pytest.mark.parametrize("reason", ["trainer_reset", "altitude_too_low"])
def test_a_replay_ends_as_its_flight_did_and_keeps_its_command(reason):
    commands = np.tile([0, 0, 2, 0, 0, 0, 0, 0, 0, 0.3], (3, 1))
    steps = Step.replay(replace(flight([2, 2, 2], reason=reason), commands=commands, centre=(1, 0)))
    assert list(compute_termination(steps, CYLINDER).termination_reason) == [None, None, reason]
    assert (steps.dt, steps.from_centre[0, 0], steps.memory.spin_integral[1]) == pytest.approx(
        (0.02, 1, -0.006)
    )
    assert steps.target_spin == pytest.approx([0.3] * 3)


def test_a_potential_takes_back_what_it_paid_for_the_old_target():
    config = RewardConfig("mine", {"pull": Term(1, "horizontal_error_m", "potential")}, CYLINDER, discount=1)
    step = Step.start(replace(state(north=1), time_s=np.array([-0.02])), (0, 0, 2))
    for north in (2, 4):
        step = step.retargeted(np.array([[north, 0, 2]]), np.ones((1, 7)))
    assert step.target_spin == [1]
    assert compute_reward(step.advance(state(north=1), step.action), config).pull == pytest.approx([1 - 3])


def test_a_designs_ramps_kinds_and_measures():
    edge = Term(4, "boundary_proximity", ramp={"from": 2, "until": 0.5})
    config = RewardConfig(
        "mine", {"edge": edge, "pull": Term(1, "boundary_proximity", "potential")}, CYLINDER
    )
    assert [term.weight for term in config.at(0.25).terms.values()] == [3, 1]
    assert (config.of_kind("potential"), list(config.without_potentials().terms)) == (["pull"], ["edge"])
    assert measures(a_step(), config) == {"boundary_proximity": pytest.approx([4 / 9])}
    assert compute_reward(a_step(), config).reward == pytest.approx([-4 * 4 / 9])


@pytest.mark.parametrize(
    "make",
    [
        lambda: Term(0.5, kind="terminal"),
        lambda: Term(-1, "alive"),
        lambda: Term(1, "alive", ramp={"from": -1, "until": 1}),
        lambda: Term(1, "error_ahead_m", params={"seconds": "2"}),
        lambda: Term(1, "norm"),
        lambda: Leg(1, turns=2),
        lambda: Routine("both", (Leg(1),), LEGS),
        *(
            lambda name=name: RewardConfig("mine", {name: Term(1, "alive")}, CYLINDER)
            for name in ("a b", "total", "reward")
        ),
    ],
)
def test_a_setting_that_cannot_be_meant_is_refused(make):
    with pytest.raises(ValueError):
        make()


def test_an_ending_of_the_users_own_and_each_aircraft_by_itself(monkeypatch):
    monkeypatch.setattr("support.is_north", lambda step, of: step.state.position[:, 0] > of, raising=False)
    config = RewardConfig("mine", {}, CYLINDER, {"north": Ending("support.is_north", {"of": 2})})
    assert compute_reward(a_step(), config).termination_reason[0] == "north"
    pair = Step.concatenate([Step.start(state(altitude=height), (0, 0, height)) for height in (0.4, 2)])
    pair = replace(pair, repositioned=np.ones(2, bool), grounded=np.zeros(2, bool))
    assert list(compute_termination(pair, CYLINDER).termination_reason) == ["altitude_too_low", None]


def test_in_open_air_only_the_floor_ends_a_flight():
    def ending(altitude):
        return compute_termination(Step.start(state(north=50, altitude=altitude), (0, 0, 90)), CYLINDER)

    assert [ending(altitude).termination_reason[0] for altitude in (80, 0.4)] == [None, "altitude_too_low"]
    assert CYLINDER.opened().contains(500, 0, 500)


def test_a_quarter_turn_after_a_move_goes_clockwise():
    routine = Routine("mine", (Leg(2, to_m=(2, 1, 1)), Leg(2, around_m=(1, 1), turns=0.25), Leg(1)))
    path = Trajectory(routine, 1)
    path.begin(np.array([0]))
    places = [path.at(np.array([time_s]), None) for time_s in (0.1, 3, 4.5)]
    assert places[0][1][0, 3] == pytest.approx(2 * 60 * 0.25 * 0.75 * 0.5 / 4)  # as it will be at 0.5 s
    assert places[1][0][0] == pytest.approx([1 + 0.5**0.5, 1 + 0.5**0.5, 1])
    assert places[2][0][0] == pytest.approx([1, 2, 1])
    assert list(routine.paths())[-1][1][0] == pytest.approx([1, 2, 1])


def test_random_legs_fill_their_box_at_their_speed():
    routine, rng = Routine("random", random=LEGS), np.random.default_rng(0)
    path = Trajectory(routine, 500)
    path.begin(np.arange(500))
    places, motions = map(
        np.concatenate,
        zip(*(path.at(np.full(500, time_s), rng) for time_s in np.arange(0, 20, 0.25)), strict=True),
    )
    (corners,) = dict(routine.paths()).values()
    for points in (places, corners):
        assert [*points.min(axis=0), *points.max(axis=0)] == pytest.approx([-2, -2, 0, 2, 2, 0.5], abs=0.05)
    assert np.linalg.norm(motions[:, :3], axis=1).max() == pytest.approx(0.5 * 15 / 8, abs=0.02)
    assert (motions[:, 6].min(), motions[:, 6].max()) == pytest.approx((-np.pi, np.pi), abs=0.05)
    assert np.mean(motions[:, 6] == 0) == pytest.approx(0.5, abs=0.1)


def test_a_steered_target_eases_towards_its_goal_and_stays_over_the_floor():
    follower = Follower(np.array([0, 0, 2.0]), CYLINDER)
    place, motion = follower.toward(np.array([30, 40, 2]), 0.5, 0.7, 0.1)
    assert motion == pytest.approx([0.06, 0.08, 0, 0.6, 0.8, 0, 0.7])
    assert place == pytest.approx([0.006, 0.008, 2])
    follower.take_over(np.array([1, 0, 2.0]), np.array([0, 0, 1]))
    assert follower.toward(np.array([1.2, 0, 2]), 0.5, 0, 0.1)[1][:3] == pytest.approx([0.02, 0, 0.8])
    assert follower.clear(np.array([0, 0, 1]))[2] == pytest.approx(1.7)

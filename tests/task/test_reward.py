from dataclasses import replace

import numpy as np
import pytest
from support import step, task

from hoverpilot.errors import ConfigError
from hoverpilot.task import Term, compute_reward, compute_termination
from hoverpilot.task.terms import boundary_proximity, error_ahead_m, spin_near_target_rad_s

CORE_TERMS = [
    f"{name}_penalty" for name in ("position", "altitude", "attitude", "boundary_proximity", "terminal")
]


def test_naive_is_the_published_formula():
    breakdown = compute_reward(step(north=3, east=4, altitude=2.5, tilt_deg=10), task("reward=naive").reward)
    proximity = 0.75 * (1 - 1 / 1.8) ** 2
    expected = [0.15 * 25, 0.2 * 0.5, 0.01 * 10, proximity, 0]
    assert [getattr(breakdown, name)[0] for name in CORE_TERMS] == pytest.approx(expected)
    assert breakdown.reward == pytest.approx([-sum(expected)])


def test_a_failure_adds_the_terminal_penalty():
    breakdown = compute_reward(step(altitude=0.29), task("reward=naive").reward)
    assert breakdown.termination_reason[0] == "altitude_too_low"
    assert breakdown.reward == pytest.approx([-(0.2 * 1.71 + 0.75) - 25])


@pytest.mark.parametrize("design", ["balanced", "aggressive", "smooth", "classic", "naive"])
def test_every_design_has_the_five_terms_and_prefers_the_target(design):
    reward = task(f"reward={design}").reward
    best = compute_reward(step(), reward)
    assert set(CORE_TERMS) <= set(best.terms)
    for worse in (step(north=0.3), step(altitude=2.2), step(tilt_deg=5)):
        assert compute_reward(worse, reward).reward < best.reward


def test_the_error_ahead_counts_the_way_that_it_is_going():
    assert error_ahead_m(step(north=2, velocity=(1, 4, 7))) == pytest.approx([5])
    assert error_ahead_m(step(north=2, velocity=(-1, 0, 0)), seconds=2) == pytest.approx([0])


@pytest.mark.parametrize(("north", "expected"), [(0, 2), (1, 1), (3, 0.2)])
def test_spin_counts_for_less_far_from_the_target(north, expected):
    assert spin_near_target_rad_s(step(north=north, rates=(-2, 0, 0))) == pytest.approx([expected])


def test_the_cap_comes_before_the_power_and_a_bonus_adds():
    design = task("reward=classic").reward
    extra = Term(2.0, "horizontal_error_m", "bonus", power=2, cap=3)
    more = replace(design, terms=design.terms | {"extra": extra})
    assert compute_reward(step(north=4), more).reward - compute_reward(
        step(north=4), design
    ).reward == pytest.approx([18])


@pytest.mark.parametrize(("north", "expected"), [(0, 0), (4.2, 0), (5.1, 0.25), (6, 1), (9, 1)])
def test_proximity_rises_as_a_square_within_the_margin(north, expected):
    assert boundary_proximity(step(north=north), task().env.boundary) == pytest.approx([expected])


@pytest.mark.parametrize(
    ("shape", "where", "reason"),
    [
        ("cylinder", {"north": 4.2, "east": 4.2}, None),
        ("cylinder", {"north": 4.3, "east": -4.3}, "out_of_bounds_radius"),
        ("box", {"north": 7.9, "east": 7.9}, None),
        ("box", {"east": -8.1}, "out_of_bounds_x"),
        ("box", {"north": 8.1}, "out_of_bounds_y"),
        ("box", {"altitude": 0.25}, "altitude_too_low"),
        ("box", {"altitude": 6.1}, "altitude_too_high"),
    ],
)
def test_each_edge_has_its_reason(shape, where, reason):
    result = compute_termination(step(**where), task(f"env/boundary={shape}").env.boundary)
    assert (result.termination_reason[0], result.terminated[0]) == (reason, reason is not None)


@pytest.mark.parametrize(("north", "reason"), [(5.9, "trainer_reset"), (1.1, "trainer_reset"), (0.9, None)])
def test_a_reposition_is_a_failure_unless_it_was_near_the_target(north, reason):
    moved = replace(step(north=north), repositioned=np.array([True]))
    assert compute_termination(moved, task().env.boundary).termination_reason[0] == reason


def not_a_number(step):
    return np.full(len(step.state), np.nan)


def one_number(step):
    return 1.0


def a_list(step):
    return [1.0] * len(step.state)


def dividing(step):
    return step.state.tilt * (1 / 0)


def meddling(step):
    step.position_error[:, 2] = 0
    return step.state.tilt


def meddling_with_the_state(step):
    step.state.velocity *= 2
    return step.state.tilt


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (not_a_number, "gave a value that is not finite"),
        (one_number, "one number for each.* not a float"),
        (a_list, "not a list"),
        (dividing, r"ZeroDivisionError.*\n.*test_reward.py, line \d+: return step.state.tilt \* \(1 / 0\)"),
        (meddling, r"changes the step.*\n.*step.position_error\[:, 2\] = 0"),
        (meddling_with_the_state, "changes the step"),
    ],
)
def test_a_broken_term_is_named_and_changes_nothing(function, message, monkeypatch):
    monkeypatch.setattr("support.mine_" + function.__name__, function, raising=False)
    design, now = task().reward, step(altitude=3, velocity=(1, 0, 0))
    design = replace(design, terms=design.terms | {"mine": Term(1.0, "support.mine_" + function.__name__)})
    with pytest.raises(ConfigError, match=f"reward.terms.mine.*{message}"):
        compute_reward(now, design)
    assert (now.position_error[0, 2], now.state.velocity[0, 0]) == (-1, 1)

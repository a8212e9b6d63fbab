"""An exam's marks and their means, against values that were worked out by hand."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from support import flight, plan

from hoverpilot.exams import scores
from hoverpilot.exams.ladder import Ladder
from hoverpilot.flight import Target
from hoverpilot.reports import statistics
from hoverpilot.reports.statistics import Judge


@pytest.fixture(scope="module")
def exam():
    return replace(plan("train").exam, duration_s=4, window_s=2)


def settling(**how):
    """1 m off for its first second and then 0.1 m, 0.06 m high, at 6°/s, with one move of one stick."""
    sticks = np.zeros((201, 4))
    sticks[100:, 1] = 0.8
    return flight(
        [1] * 50 + [0.1] * 151, **{"altitude": 2.06, "spin": np.radians(6), "actions": sticks} | how
    )


def test_every_mark_of_an_episode(exam):
    marks = scores.score(settling(), exam)
    assert (marks.succeeded, marks.survived, marks.extras) == (True, True, {})
    assert (marks.position_rms_m, marks.altitude_rms_m, marks.spin_rms_deg_s) == pytest.approx((0.1, 0.06, 6))
    assert (marks.settling_time_s, marks.stick_movement) == pytest.approx((1, 0.8 / 4 / 4))
    assert marks.score == pytest.approx(50 + 50 / (1 + 0.4 + 0.4 + 0.2))
    assert list(marks.start.values()) == pytest.approx([1, 0.06, 0, 0, 6], abs=1e-5)


def test_the_window_is_its_last_seconds_and_the_error_is_an_rms(exam):
    marks = scores.score(flight([9] * 101 + [0.1] * 50 + [0.7] * 50), exam)
    assert (marks.position_rms_m, marks.settling_time_s) == pytest.approx((0.5, 4))
    assert scores.score(flight([0] * 201), exam).settling_time_s == 0


def test_it_fails_on_its_ending_or_else_on_the_limit_that_it_missed_most(exam):
    assert scores.score(settling(altitude=2.2, spin=np.radians(45)), exam).failed_on == "spin_rms_deg_s"
    assert scores.score(settling(altitude=1.7, spin=np.radians(45)), exam).failed_on == "altitude_rms_m"
    assert (
        scores.score(settling(altitude=2.1), replace(exam, max_error_rms_m=0.14)).failed_on == "error_rms_m"
    )
    crash = scores.score(flight([0.25] * 51, reason="crashed"), exam)
    assert (crash.failed_on, crash.survived, crash.settling_time_s) == ("crashed", False, 4)
    assert crash.score == pytest.approx(50 * 0.25 / 2)


def test_a_limit_on_a_term_and_the_height_that_a_catch_loses(exam):
    limited = scores.score(settling(), replace(exam, at_most={"horizontal_error_m": 0.05}))
    assert (limited.failed_on, limited.extras) == (
        "horizontal_error_m",
        {"mean_horizontal_error_m": pytest.approx(0.1)},
    )
    assert limited.score == pytest.approx(50 / (2 + 2))
    dive = flight([0] * 201)
    dive.states.altitude_m[:2] = 7, 12
    caught = scores.score(dive, replace(exam, conditions=replace(exam.conditions, catch=1)))
    assert (caught.extras, caught.score) == ({"height_lost_m": 5}, pytest.approx(50 + 50 / 1.25))


def test_a_roll_is_marked_once_it_has_had_time_to_follow(exam):
    rolling, commands = flight([0] * 201), np.zeros((201, 10))
    commands[:, 2], commands[:150, 9], commands[150:, 9] = 2, 1, -1
    rolling.states.rates[:, 0] = [0.9] * 170 + [-1.1] * 31
    marks = scores.score(replace(rolling, commands=commands), replace(exam, spin_settle_s=0.5))
    assert marks.spin_rms_deg_s == pytest.approx(np.degrees(0.1))
    assert marks.extras == pytest.approx(
        {"roll_left_deg_s": np.degrees(1.1), "roll_right_deg_s": np.degrees(0.9)}
    )


def test_an_exams_errors_cover_its_survivors(exam):
    flights = [settling(), flight([0.4] * 201), flight([1] * 201), flight([5] * 51, reason="crashed")]
    each = [scores.score(one, exam).score for one in flights]
    assert scores.summarise(flights, replace(exam, ladder=Ladder("wind_m_s", 10, 2))) == pytest.approx(
        {
            "score": np.mean(each),
            "limit": 4,
            "success_rate": 0.25,
            "survival_rate": 0.75,
            "position_rms_m": 0.5,
            "position_rms_median_m": 0.4,
            "altitude_rms_m": 0.02,
            "spin_rms_deg_s": 2,
            "settling_time_s": 3.25,
            "stick_movement": 0.05 / 3,
            "episodes": 4,
            "ended_crashed": 1,
            "missed_position_rms_m": 2,
        }
    )


def test_a_scorecard_counts_a_ladder_only_in_its_score():
    calm = {"score": 90, "success_rate": 1, "position_rms_m": 0.1, "episodes": 10}
    lost = {"score": 0, "success_rate": 0, "position_rms_m": None, "episodes": 30, "ended_crashed": 30}
    ladder = {"score": 30, "success_rate": 0.2, "position_rms_m": 9, "episodes": 10, "limit": 2}
    card = scores.scorecard_of([calm, lost, ladder])
    assert card == {
        "score": 40,
        "success_rate": 0.5,
        "position_rms_m": 0.1,
        "episodes": 40,
        "ended_crashed": 30,
    }
    assert scores.mean_of([calm, lost], [10, 30])["score"] == 22.5
    assert scores.mean_of([lost])["position_rms_m"] is None
    assert scores.mean_of([ladder, ladder])["limit"] == 2
    assert "limit" not in scores.scorecard_of([ladder])
    assert [scores.cost(one) for one in ({"calm": calm}, {"calm": calm, "scorecard": card}, {"a": lost})] == [
        10,
        60,
        100,
    ]
    assert scores.by_exam(scores.with_exam_names({"a/b": calm}) | {"steps": 1}) == {"a/b": calm}


def test_how_figures_are_shown():
    names = ("score", "success_rate", "limit", "settling_time_s", "position_rms_m")
    assert [scores.show(name, 0.12345) for name in names] == ["0.1", "12%", "0.123", "0.1", "0.123"]
    assert scores.show("score", None) == "-"


@pytest.mark.parametrize(
    ("metric", "low", "high", "margin", "reading"),
    [
        ("score", -3, 3, 3, "same"),
        ("score", -3.1, 1, 3, "unknown"),
        ("score", 0, 4, 3, "unknown"),
        ("score", -4, 0, 3, "unknown"),
        ("score", 0.1, 4, 3, "better"),
        ("score", -4, -0.1, 3, "worse"),
        ("success_rate", 0.01, 0.04, 0.03, "better"),
        ("stick_movement", 0.01, 0.04, 0.02, "worse"),
        ("stick_movement", -0.02, 0.01, 0.02, "same"),
    ],
)
def test_the_edges_of_each_reading(metric, low, high, margin, reading):
    effect = Judge(1, 3, metric).read((low + high) / 2, low, high, reference=-0.2)
    assert (effect.margin, effect.reading) == (pytest.approx(margin), reading)
    assert effect.is_no_loss == (low >= -margin)


def test_a_rate_stays_on_its_scale_and_several_designs_are_one_mean():
    rate = Judge(1, 3, "success_rate").read(0, -2, 2, 0.5)
    assert (rate.low, rate.high) == (-1, 1)
    # The unseen seed makes the last [0, 4, 5, 6].
    # The variances are 1/12, 1/12 and 83/48, with 3.5815 degrees of freedom.
    effect = Judge(1, 3).between([[9, 10, 11], [19, 20, 21]], [[4, 5, 6]])
    reach = stats.t.ppf(1 - 0.05 / 4 / 2, 3.5815) * (91 / 48) ** 0.5
    assert (effect.effect, effect.high) == pytest.approx((10, 15 - 3.75 + reach), rel=1e-4)
    few = Judge(1, 3).between([[9, 11]], [[4, 5, 6]])
    assert (few.effect, few.low, few.high, few.margin, few.is_no_loss) == (5, None, None, 3, False)


def test_only_a_few_seeds_far_under_the_rest_are_raised():
    raised = statistics._with_failures_raised
    assert raised([70, 30, 72, 71]) == [70, 70, 72, 71]
    assert raised([30, 31, 70, 71, 72, 73, 74]) == [70, 70, 70, 71, 72, 73, 74]
    for seeds in ([30, 70, 71], [60, 70, 71, 72], [30, 50, 60, 70], [30, 31, 70, 71, 72, 73]):
        assert raised(seeds) == seeds
    assert [statistics.failed([70, low]) for low in (35, 34)] == [0, 1]


def test_a_regression_needs_spare_runs_and_heeds_an_unequal_spread():
    judge, off = Judge(1, 3), np.array([[1.0]] * 3 + [[0.0]] * 5)
    wild = judge.of_regression(off, np.array([40, 70, 70, 70, 70, 70, 70, 70]), np.ones(1))
    assert (wild.effect, wild.high - wild.effect) == pytest.approx((-10, 10 * judge.quantile(6)))
    equal = judge.of_regression(off, np.full(8, 70.0), np.ones(1))
    assert equal.high == pytest.approx(0.5 * (1 / 3 + 1 / 5) ** 0.5 * judge.quantile(6))
    assert judge.of_regression(off[:4], np.arange(4.0), np.ones(1)).low is None
    assert judge.of_regression(off[:5], np.arange(5.0), np.ones(1)).low is not None
    assert judge.of_regression(np.hstack([off, off]), np.arange(8.0), np.ones(2)).low is None


def test_errors_are_from_the_target_and_an_exam_with_no_survivor_has_none(exam):
    away = replace(flight([3] * 201), target=Target(2, 0, 1.5))
    assert [one[0] for one in scores.errors(away)] == [1, 0.5]
    lost = scores.summarise([flight([0] * 9, reason="crashed")], exam)
    assert (lost["position_rms_m"], lost["position_rms_median_m"], "limit" in lost) == (None, None, False)


def test_only_a_catch_is_marked_on_the_height_that_it_lost(exam):
    dives, catch = (
        [flight([0] * 201) for _ in range(3)],
        replace(exam, conditions=replace(exam.conditions, catch=1)),
    )
    for dive, first_m in zip(dives, (3, 4, 8), strict=True):
        dive.states.altitude_m[0] = first_m
    metrics = scores.summarise(dives, catch)
    assert (metrics["height_lost_m"], metrics["height_lost_median_m"]) == (3, 2)
    assert scores.summarise(dives, exam)["score"] == 100
    moving = replace(dives[0], commands=np.zeros((201, 10)))
    assert [scores.as_shown(moving, one).commands is None for one in (exam, catch)] == [False, True]


def test_only_a_score_has_failed_seeds_and_any_metric_has_a_regression():
    ours, theirs = [[30, 70, 71, 72, 73]], [[86, 87, 88]]
    assert [Judge(1, 3, one).between(ours, theirs).reading for one in ("score", "limit")] == [
        "worse",
        "unknown",
    ]
    off, judge = np.array([[1.0]] * 4 + [[0.0]] * 4), Judge(1, 3, "stick_movement")
    assert judge.of_regression(off, np.full(8, 0.5), np.ones(1)).margin == pytest.approx(0.05)
    few = judge.of_regression(off[3:5], np.array([0.6, 0.4]), np.ones(1))
    assert (few.effect, few.margin, few.reading) == (pytest.approx(0.2), pytest.approx(0.05), "unknown")

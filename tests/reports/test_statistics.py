import numpy as np
import pytest
from scipy import stats

from hoverpilot.reports import statistics
from hoverpilot.reports.statistics import Judge

PAIR = Judge(comparisons=1, margin=3)


def test_the_interval_is_welchs_with_an_unseen_seed_and_its_miss_shared_among_comparisons_and_looks():
    ours, theirs = [70, 72, 75, 71], [60, 69, 52, 66, 64]
    effect = Judge(5, 3).between([ours], [theirs])
    low = stats.ttest_ind([*ours, 64], theirs, equal_var=False).confidence_interval(1 - 0.05 / 5 / 4).low
    high = stats.ttest_ind(ours, [*theirs, 46], equal_var=False).confidence_interval(1 - 0.05 / 5 / 4).high
    assert (effect.effect, effect.low, effect.high, effect.confidence) == pytest.approx(
        (9.8, low, high, 0.95)
    )


@pytest.mark.parametrize(
    ("ours", "metric", "reading"),
    [
        ([90, 90.5, 91], "score", "better"),
        ([90, 90.5, 91], "stick_movement", "worse"),
        ([50, 50.5, 51], "score", "worse"),
        ([70.2, 70.7, 71.2] * 4, "score", "same"),
        ([50, 70, 90], "score", "unknown"),
        ([99, 99], "score", "unknown"),
    ],
)
def test_the_same_is_another_finding_than_too_few_seeds(ours, metric, reading):
    assert Judge(1, 3, metric).between([ours], [[70, 70.5, 71] * (len(ours) // 3 or 1)]).reading == reading


def test_equal_seeds_leave_an_interval_and_wild_ones_stay_on_the_scale():
    equal = PAIR.between([[70] * 3], [[70] * 3])
    assert equal.high == -equal.low > 6
    assert Judge(6, 3).between([[1, 20, 60]], [[69, 70, 71]]).low == -100


def test_a_failed_seed_does_not_hide_that_its_design_is_worse():
    with_it, without = [9, 59, 60, 60, 61, 63], [69, 70, 71, 71, 72, 73]
    assert stats.ttest_ind(with_it, without, equal_var=False).pvalue > 0.05
    effect = PAIR.between([with_it], [without])
    assert (effect.effect, effect.reading) == (pytest.approx(-19), "worse")
    assert PAIR.between([without], [with_it]).reading == "better"


def test_it_says_what_share_of_failures_the_seeds_leave_room_for():
    assert statistics.failure_rate_at_most([70] * 5) == pytest.approx(1 - 0.05 ** (1 / 5))
    assert statistics.failed([70, 71, 30, 40]) == 1


def test_a_regression_on_one_column_is_the_difference_of_two_means():
    off, scores = np.array([[0.0]] * 4 + [[1.0]] * 4), np.array([70, 72, 75, 71, 60, 69, 52, 66])
    effect = PAIR.of_regression(off, scores, np.ones(1))
    expected = stats.ttest_ind(scores[4:], scores[:4]).confidence_interval(1 - 0.05 / 4)
    assert (effect.low, effect.high) == pytest.approx(expected)


def test_a_regression_gives_no_interval_for_a_term_that_was_off_in_one_run():
    off, scores = np.array([[0.0]] * 7 + [[1.0]]), np.array([70, 72, 75, 71, 70, 69, 72, 66])
    assert PAIR.of_regression(off, scores, np.ones(1)).low is None

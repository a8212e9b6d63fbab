import pytest

from hoverpilot.study.report.statistics import duel, estimate


def seeds(*errors):
    return [{"success_rate": 1.0, "position_rms_m": error} for error in errors]


def test_the_interquartile_mean_ignores_a_wild_seed():
    found = estimate([1, 2, 3, 4, 1000])
    assert found.iqm == 3
    assert found.interval[0] < 3 < found.interval[1]


def test_under_five_seeds_there_is_no_interval():
    assert estimate([1, 2, 3, 4]).interval is None
    assert estimate([1, 2, 3, 4, None]).interval is None
    assert estimate([None]).iqm is None


def test_three_seeds_never_decide_and_five_can():
    few, enough = duel(seeds(1, 2, 3), seeds(4, 5, 6)), duel(seeds(1, 2, 3, 4, 5), seeds(6, 7, 8, 9, None))
    assert (few.probability, few.p_value, few.decided) == (1, pytest.approx(0.1), False)
    assert (enough.p_value, enough.decided) == (pytest.approx(2 / 252), True)
    assert duel(seeds(1, 1), seeds(1, 1)).probability == 0.5

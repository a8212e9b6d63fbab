import itertools

import numpy as np
import pytest

from hoverpilot.study.report.statistics import duels, estimate

# Each with its true median. The last is a design that one seed in four gets nowhere with.
SHAPES = {
    "normal": (lambda rng, size: rng.normal(size=size), 0),
    "skewed": (lambda rng, size: rng.lognormal(size=size), 1),
    "two humps": (lambda rng, size: rng.uniform(size=size) * (rng.uniform(size=size) > 0.25), 1 / 3),
}


def seeds(errors, success=1.0):
    return [{"success_rate": success, "position_rms_m": error} for error in errors]


@pytest.mark.parametrize("count", [6, 9, 20])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_interval_covers_the_median_95_times_in_100(shape, count):
    draw, truth = SHAPES[shape]
    intervals = [estimate(row).interval for row in draw(np.random.default_rng(0), (1500, count))]
    assert 0.945 <= np.mean([low <= truth <= high for low, high in intervals]) <= 0.985


def test_five_seeds_get_no_interval_and_a_lost_seed_is_left_out():
    found = estimate([5, 1, None, 2, 100, 3])
    assert (found.median, found.interval) == (3, None)
    assert estimate([None]).median is None


def test_among_equal_designs_any_false_verdict_is_rarer_than_one_in_twenty():
    rng, wrong, wrong_alone = np.random.default_rng(0), [], []
    for _ in range(150):
        pairs = list(itertools.combinations([seeds(row) for row in rng.uniform(size=(4, 7))], 2))
        wrong.append(any(duel.decided for duel in duels(pairs)))
        wrong_alone.append(any(duels([pair])[0].decided for pair in pairs))
    assert np.mean(wrong) <= 0.05 < np.mean(wrong_alone)


@pytest.mark.parametrize(("pairs", "more"), [(1, 1), (3, 2), (66, 4)])
def test_it_says_how_many_more_seeds_would_settle_a_clean_sweep(pairs, more):
    def apart(count):
        return duels([(seeds(range(count)), seeds(range(100, 100 + count)))] * pairs)[0]

    assert (apart(3).probability, apart(3).decided, apart(3).more_seeds) == (1, False, more)
    assert (apart(2 + more).decided, apart(3 + more).decided) == (False, True)


def test_success_comes_before_error_and_level_designs_are_never_settled():
    assert duels([(seeds([0.2] * 4), seeds([0.01] * 4, success=0.9))])[0].probability == 1
    level = duels([(seeds([1, 4]), seeds([2, 3]))])[0]
    assert (level.probability, level.more_seeds) == (0.5, None)

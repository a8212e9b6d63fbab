import numpy as np
import pytest
from scipy import stats

from hoverpilot.study.report.statistics import confidence, effect_of


def test_the_interval_is_welchs():
    ours, theirs = [70, 72, 75, 71], [60, 69, 52, 66, 64]
    effect = effect_of(ours, theirs, "score", 3, 0.99)
    expected = stats.ttest_ind(ours, theirs, equal_var=False).confidence_interval(0.99)
    assert (effect.effect, effect.low, effect.high) == pytest.approx((9.8, *expected))


@pytest.mark.parametrize(
    ("ours", "metric", "reading"),
    [
        ([80, 80.5, 81], "score", "better"),
        ([80, 80.5, 81], "stick_movement", "worse"),
        ([60, 60.5, 61], "score", "worse"),
        ([70.2, 70.7, 71.2], "score", "same"),
        ([50, 70, 90], "score", "unknown"),
        ([99, 99], "score", "unknown"),
    ],
)
def test_the_same_is_another_finding_than_too_few_seeds(ours, metric, reading):
    assert effect_of(ours, [70, 70.5, 71], metric, 3, 0.99).reading == reading


@pytest.mark.parametrize(("designs", "seeds"), [(2, 3), (2, 5), (6, 5)])
@pytest.mark.parametrize("crashes", [0, 0.25])
def test_among_equal_designs_a_false_verdict_is_rarer_than_one_in_twenty(designs, seeds, crashes):
    rng, wrong = np.random.default_rng(0), []
    level = confidence(designs * (designs - 1) // 2)
    for _ in range(300):
        scores = rng.normal(70, 2, (designs, seeds)) * (rng.uniform(size=(designs, seeds)) >= crashes)
        leader, *rest = sorted(scores, key=np.mean, reverse=True)
        wrong.append(any(effect_of(one, leader, "score", 3, level).reading == "worse" for one in rest))
    assert np.mean(wrong) <= 0.05

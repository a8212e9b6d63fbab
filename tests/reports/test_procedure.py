"""Whole studies on drawn scores, whose truth is known: whether they settle, and how often they are wrong."""

import itertools

import numpy as np
import pytest

from hoverpilot.reports import statistics
from hoverpilot.reports.statistics import Judge
from hoverpilot.studies.ablation.screening import Screening

MARGIN = 3
# Scores near a ceiling, each with its mean.
SKEWED = {
    "exponential": (lambda rng, n: 90 - rng.exponential(5, n), 85),
    "lognormal": (lambda rng, n: 100 - rng.lognormal(np.log(3), 1, n), 100 - 3 * np.exp(0.5)),
    "two humps": (lambda rng, n: np.where(rng.random(n) < 0.3, 78, 88) + rng.normal(0, 0.5, n), 85),
}


def is_false(effect, truth):
    claims = {"better": truth > 0, "worse": truth < 0, "same": abs(truth) < MARGIN, "unknown": True}
    return not claims[effect.reading]


def ablated(effects, rng, spreads=None, together=None, max_runs=100, noise=None):
    """A run scores 65, plus the effects of the terms that it lacks, plus heavy-tailed noise."""

    def score(off):
        spread = max([1.3, *((spreads or {}).get(term, 0) for term in off)])
        joint = together[1] * (together[0] <= off) if together else 0
        if noise:
            return sum(effects[term] for term in off) + noise(rng, 1)[0]
        return 65 + sum(effects[term] for term in off) + joint + spread * rng.standard_t(4)

    screening = Screening([*effects], MARGIN)
    for trials in screening.rounds(max_runs, lambda _: True):
        screening.scores |= {trial: score(trial.off) for trial in trials}
    return screening


@pytest.mark.parametrize(
    "effects",
    [[0] * 9, [-3, 3, -3, 3, -3, 3, -3, 3, -3], [-60, -40, -3, 0, 0, 0, 0, 0, 3]],
    ids=["all idle", "all at the margin", "mixed"],
)
def test_at_most_one_ablation_in_twenty_makes_any_false_claim(effects):
    rng, truth, wrong = np.random.default_rng(0), dict(zip("abcdefghi", effects, strict=True)), []
    for _ in range(60):
        done = ablated(truth, rng, spreads={"b": 8, "c": 3})
        false = [is_false(done.effect(term), truth[term]) for term in truth]
        false.append(sum(truth[term] for term in done.spare()) < -MARGIN)
        wrong.append(any(false) or bool(done.stand_ins()))
    assert np.mean(wrong) <= 0.05


@pytest.mark.parametrize("truth", [0, 3])
@pytest.mark.parametrize("spreads", [(2, 2), (1, 5)])
def test_adding_seeds_after_each_look_is_wrong_in_at_most_one_study_in_twenty(truth, spreads):
    rng, wrong = np.random.default_rng(0), []
    for _ in range(300):
        ours, theirs = (
            mean + sd * rng.standard_t(4, 40) for mean, sd in zip((60 + truth, 60), spreads, strict=True)
        )
        looks = (Judge(1, MARGIN).between([ours[:n]], [theirs[:n]]) for n in (3, 4, 6, 8, 11, 15, 20, 27, 40))
        wrong.append(
            any(
                is_false(one, truth)
                for one in itertools.islice((e for e in looks if e.reading != "unknown"), 1)
            )
        )
    assert np.mean(wrong) <= 0.05


def settled(ours, theirs):
    """The first effect that is not open, in the rounds of seeds=auto."""
    for seeds in (4, 6, 8, 11, 15, 20, 27, 36, 48):
        effect = Judge(1, MARGIN).between([ours[:seeds]], [theirs[:seeds]])
        if effect.reading != "unknown":
            break
    return effect


@pytest.mark.parametrize("truth", [0, -3])
@pytest.mark.parametrize("kind", SKEWED)
def test_skewed_seeds_are_wrong_in_at_most_one_study_in_twenty(kind, truth):
    (draw, mean), rng = SKEWED[kind], np.random.default_rng(0)
    studies = [settled(draw(rng, 48), rng.normal(mean - truth, 1, 48)) for _ in range(600)]
    assert np.mean([is_false(effect, truth) for effect in studies]) <= 0.05


@pytest.mark.parametrize("kind", SKEWED)
def test_an_ablation_with_skewed_seeds_is_wrong_in_at_most_one_in_twenty(kind):
    rng, truth = np.random.default_rng(0), dict(zip("abcdef", [-40, -3, 0, 0, 0, 3], strict=True))
    ablations = [ablated(truth, rng, noise=SKEWED[kind][0]) for _ in range(40)]
    wrong = [any(is_false(done.effect(term), truth[term]) for term in truth) for done in ablations]
    assert np.mean(wrong) <= 0.05


def test_where_one_seed_in_ten_dies_the_claims_hold_for_those_that_learn():
    rng, wrong = np.random.default_rng(0), []
    for _ in range(300):
        ours = np.where(rng.random(48) < 0.1, 0, rng.normal(90, 1, 48))
        wrong.append(is_false(settled(ours, rng.normal(84, 1, 48)), 6))
        wrong[-1] |= statistics.failure_rate_at_most(ours[:4]) < 0.1
    assert np.mean(wrong) <= 0.05


def test_it_spends_few_runs_on_a_fatal_term_and_settles_the_small_ones():
    truth = {"fatal": -60, "needed": -6, "harmful": 4, "a": 0, "b": 0.3, "c": -0.3}
    done = ablated(truth, np.random.default_rng(0))
    readings = [done.effect(term).reading for term in truth]
    assert readings == ["worse", "worse", "better", "same", "same", "same"]
    assert sum("fatal" in trial.off for trial in done.scores) == 3
    assert (list(done.kept_on), sorted(done.spare())) == (["needed"], ["a", "b", "c", "harmful"])
    assert len(done.scores) < 100


def test_two_terms_that_stand_in_for_each_other_are_named_and_one_of_them_stays():
    done = ablated(dict.fromkeys("abcd", 0), np.random.default_rng(0), together=({"a", "b"}, -30))
    ((first, second, extra),) = done.stand_ins()
    assert ({first, second}, extra.effect) == ({"a", "b"}, pytest.approx(-30, abs=4))
    assert not {"a", "b"} <= set(done.spare())


@pytest.mark.parametrize("max_runs", [13, 14, 30])
def test_it_stops_at_max_runs(max_runs):
    effects = dict(zip("abcdefghi", [-60, *[1.5] * 8], strict=True))
    assert len(ablated(effects, np.random.default_rng(0), max_runs=max_runs).scores) == max_runs

import numpy as np
import pytest
from support import plan

from hoverpilot.exams.audit import checks, sample_flights


def weight(term, value):
    return f"reward.terms.{term}.weight={value}"


def fly(own):
    return sample_flights.fly_samples(
        own.task, own.exam, own.pid, 0, action_repeat=own.algo.action_repeat, quick=True
    )


def examine(*overrides):
    own = plan("audit", *overrides)
    return checks.examine(own.reward, fly(own), own.exam, own.algo.gamma)


@pytest.mark.parametrize("repeat", [1, 4])
def test_clumsy_flights_move_the_sticks_as_often_as_the_learner_does(repeat):
    (clumsy,) = [
        one for one in fly(plan("audit", f"algo.action_repeat={repeat}")) if one.kind == sample_flights.CLUMSY
    ]
    moved = np.diff(clumsy.flights[0].actions[:21], axis=0).any(axis=1)
    assert np.flatnonzero(moved).tolist() == list(range(0, 20, repeat))


@pytest.mark.parametrize("design", ["balanced", "aggressive", "smooth", "resilient", "classic"])
def test_the_shipped_designs_pass(design, hoverpilot):
    assert "passes the audit" in hoverpilot("audit", f"reward={design}")


@pytest.mark.parametrize(
    ("overrides", "words", "key"),
    [
        (
            (weight("alive_bonus", 0), weight("terminal_penalty", 0)),
            "Crashing pays",
            "terminal_penalty.weight",
        ),
        ((weight("position_penalty", 0),), "hardly cares", "position_penalty.weight"),
        (("+reward.terms.position_penalty.kind=bonus",), "prefers failure", "position_penalty.weight"),
        ((weight("position_penalty", 60),), "drowns", "position_penalty.weight"),
        ((weight("attitude_penalty", 1e-5),), "too weak", "attitude_penalty.weight"),
        (("env.boundary.margin_ratio=0.01",), "too late", "margin_ratio"),
        (("env.boundary.margin_ratio=0.9",), "covers the target", "margin_ratio"),
    ],
)
def test_each_flaw_is_found_with_the_key_to_change(overrides, words, key):
    assert any(words in one.message and one.key.endswith(key) for one in examine(*overrides).findings)


def test_a_users_own_flights_can_be_scored(collected, hoverpilot):
    assert "flight 0" in hoverpilot("audit", f"flights={collected}")

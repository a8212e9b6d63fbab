import numpy as np
import pytest
from support import pasted, plan, read

from hoverpilot.__main__ import run as run_command
from hoverpilot.exams.audit import checks, mending, sample_flights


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


@pytest.mark.parametrize("design", ["precise", "balanced", "aggressive", "smooth", "resilient", "classic"])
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
    design = plan("audit", *overrides).reward
    hints = [one.hint for one in examine(*overrides).findings if words in one.message]
    assert any(f"{key}=" in one for hint in hints for one in mending._overrides(design, hint))


FAINT_TILT = "reward.terms.attitude_penalty.function=tilt_deg"
SILENT = [weight(f"{one}_penalty", 0) for one in ("position", "altitude", "attitude")]
BROKEN = {
    "the five in a box": ["reward=classic", "env/boundary=box", weight("position_penalty", 1), FAINT_TILT],
    "clipped flat": ["reward=classic", "reward.at_least=0"],
    "crashing pays": ["reward=naive"],
    "no pull to the target": [weight("position_penalty", 0)],
    "nothing against a spin": [weight("spin_penalty", 0)],
    "a bonus for straying": ["+reward.terms.position_penalty.kind=bonus"],
    "a bonus for spinning": ["+reward.terms.twirl={function:spin_rad_s,kind:bonus,weight:3}"],
    "one term drowns all": [weight("position_penalty", 600)],
    "ruinous stick movement": [weight("stick_movement_penalty", 200)],
    "a margin over the target": ["env.boundary.margin_ratio=0.95", weight("boundary_proximity_penalty", 90)],
    "only a crash costs": ["reward=classic", *SILENT],
    "three faults at once": [weight(one, 0) for one in ("alive_bonus", "terminal_penalty", "spin_penalty")],
    "a flat kernel": ["reward=kernels", "reward.terms.near.width=40", weight("on_target", 0)],
}  # fmt: skip


@pytest.mark.parametrize("overrides", BROKEN.values(), ids=BROKEN)
def test_following_the_advice_once_leaves_no_serious_finding(overrides, capsys):
    run_command("audit", [*overrides, "out=first"])
    first = read("first/audit.json")
    assert any(one["severity"] != "ok" for one in first["findings"])
    assert first["advice"] in capsys.readouterr().out
    assert run_command("audit", [*overrides, *pasted(first["advice"].partition("you add: ")[2])]) == 0


def test_a_dive_that_only_ties_with_flying_on_is_not_said_to_pay():
    findings = examine(*BROKEN["clipped flat"], weight("terminal_penalty", 0)).findings
    (found,) = [one for one in findings if one.check == "crashing"]
    assert (found.severity, found.message.partition(":")[0]) == ("serious", "Crashing costs almost nothing")


def test_a_design_that_no_weights_can_mend_is_said_to_be(hoverpilot):
    blind = "reward.terms.position_penalty.cap=1e-9"
    assert mending.NO_REMEDY in hoverpilot("audit", blind, status=1)


def test_a_users_own_flights_can_be_scored(collected, hoverpilot):
    assert "flight 0" in hoverpilot("audit", f"flights={collected}")

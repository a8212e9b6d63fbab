"""The score, ladders, and the record of why episodes failed."""

import csv
from pathlib import Path

import numpy as np
import pytest
from support import flight, plan, read, write

from hoverpilot.exams.scores import score
from hoverpilot.flight.logs import load_flights


def points(north=0.1, seconds=20, **how):
    return score(flight(np.full(50 * seconds + 1, north), **how), plan("train").exam).score


def test_a_pass_earns_50_and_precision_the_rest():
    assert points(north=0) == 100
    assert points(north=0.125) == pytest.approx(50 + 50 / 1.5)
    assert points(north=0.5) == pytest.approx(50 / 3)


@pytest.mark.parametrize(
    ("key", "worse_and_worse"),
    [("north", [0.1, 0.2, 1, 2]), ("altitude", [2, 2.1, 3, 4]), ("spin", [0, 0.3, 2, 4])],
)
def test_it_slopes_on_both_sides_of_every_limit(key, worse_and_worse):
    assert (np.diff([points(**{key: value}) for value in worse_and_worse]) < 0).all()


def test_a_later_crash_scores_more():
    assert 0 < points(seconds=2, reason="crashed") < points(seconds=10, reason="crashed") < 50


def test_a_ladder_of_your_own_finds_where_a_pilot_fails_and_says_why(hoverpilot):
    write("mine/exam/far.yaml", "defaults: [calm, _self_]\nladder: {condition: offset_m, high: 16}\n")
    hoverpilot("evaluate", "--config-dir", "mine", "policy=pid", "exam=far", "episodes=16", "out=far")
    with Path("far/episodes.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [float(row["level"]) for row in rows] == list(np.arange(16) + 0.5)
    assert (rows[0]["failed_on"], rows[-1]["failed_on"]) == ("", "out_of_bounds_radius")
    assert read("far/metrics.json")["limit"] == sum(row["succeeded"] == "True" for row in rows)


def test_the_default_run_is_at_the_top_of_no_ladder_and_keeps_some_failures(trained):
    metrics = read(trained / "metrics.json")
    assert 3 < metrics["wind_limit/limit"] < 10
    failed = load_flights(trained / "failures/recovery")
    assert [flight.exam for flight in failed] == ["recovery"] * 3
    assert 6 < metrics["upset_limit/limit"] < 18

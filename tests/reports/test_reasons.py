"""Why a design lost. The quick tests give a policy that has learnt nothing one reward or another."""

import json
import re
import shutil
from pathlib import Path

import pytest
import yaml
from support import assert_reads_well, plan, read, write

from hoverpilot import Study, config
from hoverpilot.reports import flight_charts, leaderboard, reasons
from hoverpilot.reports.drawing import colour

BRIEF = ("exam=recovery", "scorecard=none", "exam.duration_s=15", "exam.window_s=2")
TWIRL = "+reward.terms.twirl={function:spin_rad_s,kind:bonus,weight:%s,cap:3}"


@pytest.fixture
def add_design(trained, untrained):
    def add(name, *overrides, flies, config_dir=None):
        stored = (config.load_plan("train", [*BRIEF, *overrides], config_dir)).to_tree()
        for seed in range(3):
            source = trained if flies else untrained
            folder = Path(shutil.copytree(source, f"runs/{name}/{seed}"))
            its = stored | {"name": name, "seed": seed, "episodes": 8 + seed}
            (folder / "config.yaml").write_text(yaml.safe_dump(its), "utf-8")
            metrics = {key: value for key, value in read(trained / "metrics.json").items() if "/" not in key}
            metrics["score"] = seed + (60 if flies else 1)
            if not flies:
                metrics |= {"success_rate": 0, "ended_out_of_bounds_radius": 70, "ended_altitude_too_low": 30}
            write(folder / "metrics.json", json.dumps(metrics))

    add("winner", flies=True)
    return add


def test_the_same_reward_on_worse_flights_is_slower(add_design):
    add_design("loser", flies=False)
    verdict = Study.open("runs").verdict
    assert (
        "It loses the points in recovery. There, 70% of its episodes leave the boundary, against 0%."
        in verdict
    )
    assert "loser is slower to learn" in verdict


def test_a_reward_that_prefers_its_own_flights_has_the_term_named(add_design):
    add_design("loser", "+reward.terms.hurry={function:alive,weight:20}", flies=False)
    assert "most of all through hurry. Try: `reward.terms.hurry.weight=0`" in Study.open("runs").verdict


def test_a_term_that_makes_exploring_ruinous_is_named(add_design):
    add_design("loser", "reward.terms.stick_movement_penalty.weight=10", flies=False)
    shares = {"position_penalty": 0.4, "stick_movement_penalty": 0.6}
    flaw = {"check": "crashing", "severity": "serious", "message": "Crashing pays", "override": "x=1"}
    write("runs/loser/0/audit.json", json.dumps({"shares": shares, "findings": [flaw]}))
    verdict = Study.open("runs").verdict
    assert "stick_movement_penalty is then 60%" in verdict
    assert "Try: `reward.terms.stick_movement_penalty.weight=0.1`" in verdict


def test_equal_flights_get_no_reason(add_design):
    add_design("twin", flies=True)
    assert "loses" not in Study.open("runs").verdict
    for file in Path("runs/twin").glob("*/metrics.json"):
        write(file, json.dumps(read(file) | {"score": read(file)["score"] - 30}))
    (reason,) = reasons.find(leaderboard.load(Path("runs"))).values()
    assert (reason.sentence, reason.unscored) == ("", "")


def test_a_term_of_the_users_scores_flights_only_once_its_folder_is_named(
    add_design, hoverpilot, monkeypatch
):
    add_design("loser", "+reward.terms.hurry={function:alive,weight:20}", flies=False)
    for file in Path("runs/loser").glob("*/config.yaml"):
        stored = yaml.safe_load(file.read_bytes())
        stored["reward"]["terms"]["hurry"]["function"] = "hurrying.alive"
        write(file, yaml.safe_dump(stored))
    write("code/hurrying.py", "open('ran', 'w').close()\nfrom hoverpilot.task.terms import alive\n")
    monkeypatch.syspath_prepend(Path("code").resolve())
    assert "runs only if you ask" in hoverpilot("compare", "runs=runs", "out=first")
    assert not Path("ran").exists()
    assert "through hurry" in hoverpilot("compare", "runs=runs", "out=second", "--config-dir", "code")


@pytest.mark.pictures
def test_the_report_shows_a_start_that_only_the_loser_fails(add_design, hoverpilot, browser):
    add_design("loser", flies=False)
    (reason,) = reasons.find(leaderboard.load(Path("runs"))).values()
    designs = [reason.winner, reason.loser]
    episode, how, panels = flight_charts.side_by_side(reason, designs)
    assert re.fullmatch(r"ends by \w+ after [\d.]+ s", how)
    marks = [(line.get_marker(), line.get_color()) for line in panels[0].axes[0].lines]
    assert marks[:3] == [("None", colour(1)), ("x", colour(1)), ("None", colour(0))]
    lost, won = (flights[episode] for flights in reason.flights)
    row = reason.exam.hand_over(lost)
    assert (lost.terminated, won.terminated) == (True, False)
    assert (lost.actions[: row + 1] == won.actions[: row + 1]).all()
    assert (lost.actions[row + 1] != won.actions[row + 1]).any()
    assert lost.flown_by[row : row + 2] == ("exam", "pilot")
    assert "position_penalty" in [figure.axes[0].get_title("left") for figure in panels]
    hoverpilot("compare", "runs=runs", "out=report")
    assert_reads_well(browser, "report/report.html")
    assert browser.get_by_text("the exam holds the sticks").is_visible()


def test_a_crash_is_not_praised_for_its_small_errors(add_design, hoverpilot):
    add_design("loser", flies=False)
    for folder in Path("runs/loser").iterdir():
        write(folder / "metrics.json", json.dumps(read(folder / "metrics.json") | {"survival_rate": 0}))
        least = {"measure/horizontal_error_m": {"step": [9], "value": [0.00123]}}
        write(folder / "curves.json", json.dumps(read(folder / "curves.json") | least))
    hoverpilot("compare", "runs=runs", "out=report")
    assert "0.00123" not in Path("report/report.html").read_text("utf-8")


@pytest.mark.slow
def test_faults_that_were_planted_in_real_designs_are_named():
    designs = {
        "good": [],
        "stiff": ["reward.terms.stick_movement_penalty.weight=20"],
        "spinner": [TWIRL % 1],
        "hurried": [f"steps={plan('train').steps // 3}"],
    }
    lines = Study.run(designs, seeds=4, out="out", overrides=["schedule.exams=0"]).verdict.splitlines()
    said = {line.split(":")[0].removeprefix("- "): line for line in lines}
    assert "Try: `reward.terms.stick_movement_penalty.weight=0.1`" in said["stiff"]
    assert "most of all through twirl" in said["spinner"]
    assert "slower to learn" in said["hurried"]


def test_where_crashing_pays_the_audits_advice_stands(add_design):
    add_design("loser", "reward=naive", "reward.terms.attitude_penalty.weight=0.02", flies=False)
    flaw = {"check": "crashing", "severity": "serious", "message": "Crashing pays."}
    audit = {"shares": {"attitude_penalty": 0.9}, "findings": [flaw], "overrides": ["x=1"]}
    write("runs/loser/0/audit.json", json.dumps(audit))
    verdict = Study.open("runs").verdict
    assert "It fails its audit: Crashing pays. Try: `x=1`" in verdict
    assert "most of all" not in verdict

import os
import signal
from pathlib import Path

import numpy as np
import pytest
from support import (
    QUICK,
    assert_reads_well,
    mlflow_run,
    plan,
    read,
    running,
    sends_signals,
    task,
    wait_for,
    write,
)

from hoverpilot import config
from hoverpilot.exams.scores import LABELS
from hoverpilot.jobs import train
from hoverpilot.jobs.take_exams import Result
from hoverpilot.studies.search import trials
from hoverpilot.studies.search.goal import Goal
from hoverpilot.studies.search.journal import FILE, Journal
from hoverpilot.studies.search.space import Range

SERIAL = (*QUICK, "hydra/launcher=basic")
SMALL = (*QUICK, "finalists=1", "final_seeds=1", "out=found")
DESIGN = """defaults: [aggressive, _self_]
terms:
  height: {function: searched.height, weight: 0.1, params: {k: 1}}"""
SPIN = "+reward.terms.spin_penalty={function:spin_rad_s,weight:0.1}"


def searched(folder, trials, outcome, seed, goal=None):
    folder.mkdir()
    book = Journal(folder, {name: Range(0.01, 100) for name in "abc"}, seed, goal)
    for _ in range(trials):
        outcome(book, *book.ask())
    return book


def journal(plan):
    return Journal(plan.out, plan.dimensions)


def test_a_search_goes_on_past_a_half_written_line():
    dimensions = plan("search").dimensions
    Journal(Path(), dimensions).ask()
    with Path(FILE).open("ab") as log:
        log.write(b'{"op_code": 4, "worker')
    Journal(Path(), dimensions).ask()
    assert len(Journal(Path(), dimensions).trials()) == 2


def test_a_goal_ranks_by_its_limits_and_then_by_its_objective():
    goal = Goal(minimize="error", at_most={"sticks": 0.1})
    ranked = [(0.02, 0.1), (0.05, 0.01), (0.01, 0.11), (0.001, 0.2), (None, None)]
    trials = [{"error": error, "sticks": sticks} for error, sticks in ranked]
    assert sorted([*trials[2:], *trials[:2]], key=goal.rank_key) == trials
    assert [goal.is_met_by(one) for one in trials] == [True, True, False, False, False]


def test_a_search_says_plainly_when_no_trial_met_its_limits(hoverpilot):
    goal = "{minimize: calm/position_rms_m, at_most: {calm/stick_movement: 1e-6}}"
    write("mine/search/gentle.yaml", f"defaults: [weights, _self_]\ngoal: {goal}")
    search = ("search", "-cd", "mine", "search=gentle", *SERIAL, "trials=2", "finalists=1", "final_seeds=1")
    search += ("schedule.keep=best",)
    printed = hoverpilot(*search, "out=nothing")
    assert "No design that it tried has learnt to hover" in printed
    assert "Next:" not in printed
    easy = ("exam.max_position_rms_m=9", "exam.max_altitude_rms_m=9", "exam.max_spin_rms_deg_s=999")
    assert "No trial met the limits;" in hoverpilot(*search, *easy, "out=out")
    assert "the line is the front" in Path("out/report.html").read_text("utf-8")
    assert "from 0 to 1" in hoverpilot(*search, "+search.goal.at_least={calm/success_rate:95}", status=2)
    assert "is not measured" in hoverpilot(*search, "search.goal.minimize=storm/score", status=2)


def test_a_search_gives_an_importance_only_where_chance_would_not(tmp_path):
    rng = np.random.default_rng(0)

    def importances(name, trials, score_of):
        def finish(book, trial, values):
            book.tell(trial, "finished", {"score": score_of(values), "success_rate": 1})

        return searched(tmp_path / name, trials, finish, int(rng.integers(999))).importances()

    assert sum(bool(importances(f"chance{n}", 10, lambda _: rng.uniform(0, 99))) for n in range(100)) <= 5
    assert list(importances("real", 20, lambda values: 50 + np.log(values["b"]))) == ["b"]
    assert importances("few", 2, lambda values: values["b"]) == {}


def test_a_search_with_a_goal_finds_its_way_out_of_the_audits_rejections(tmp_path):
    def outcome(book, trial, values):
        if (hopeless := sum(abs(np.log10(value) - 1) for value in values.values())) > 0.6:
            book.reject(trial, hopeless)
        else:
            book.tell(trial, "finished", {"score": 50, "success_rate": 1, "calm/score": 50})

    books = [
        searched(tmp_path / str(seed), 40, outcome, seed, Goal(maximize="calm/score")) for seed in range(5)
    ]
    assert sum(bool(book.best()) for book in books) == 5


def test_the_default_space_is_every_weight_of_the_start():
    plan = config.load_plan("search", ["reward=aggressive"])
    ranges = {key: (own.low, own.high) for key, own in plan.search.dimensions(plan.reward).items()}
    assert list(ranges) == [f"{name}.weight" for name in task("reward=aggressive").reward.terms]
    assert ranges["terminal_penalty.weight"] == (-1000, -10)
    assert ranges["stick_movement_penalty.weight"] == (0.001, 1)
    assert (plan.rank_by, config.load_plan("search", ["exam=gusts"]).rank_by) == ("scorecard", "gusts")


def test_a_search_may_add_a_shipped_term_that_the_start_lacks():
    plan = config.load_plan("search", ["reward=naive"])
    assert "spin_penalty" not in plan.reward.terms
    assert plan.start.terms["spin_penalty"].weight == 0
    assert "spin_penalty.weight" in plan.dimensions


def test_a_narrow_range_is_not_rounded_to_one_value():
    assert {Range(1.41, 1.44).rounded(value) for value in (1.41, 1.422, 1.44)} >= {1.41, 1.44}


@pytest.mark.pictures
def test_a_search_writes_a_design_that_trains_with_the_users_own_term(hoverpilot, browser):
    write("mine/searched.py", "def height(step, k):\n    return k * step.state.altitude_m")
    write("mine/reward/mine.yaml", DESIGN)
    write(
        "mine/search/narrow.yaml",
        "defaults: [weights, _self_]\nfactor: 1.5\nterms: {height: {k: {choices: [1, 2]}}}",
    )
    printed = hoverpilot(
        "search", "-cd", "mine", "reward=mine", "search=narrow", "hydra/launcher=basic", "trials=2", *SMALL
    )
    assert "2/2  trial1 finished" in printed
    assert "No design that it tried has learnt to hover" in printed
    assert Path("found/searched.py").is_file()
    design = config.load_task(["reward=found"], "found").reward
    assert all(term.weight == float(f"{term.weight:.2g}") for term in design.terms.values())
    assert len(Path("found/reward/found.yaml").read_text("utf-8").splitlines()) == 2 + len(design.terms)
    assert_reads_well(browser, "found/report.html")
    assert "height.weight" in Path("found/report.html").read_text("utf-8")

    runs = [
        mlflow_run(f"found/{one}")[1].data
        for one in ("trials/0", "trials/1", "finals/start/0", "finals/trial1/0")
    ]
    assert {run.tags["mlflow.parentRunId"] for run in runs} == {read("found/run.json")["mlflow_run_id"]}
    assert [run.params["draws"] for run in runs] == ["trial", "trial", "final", "final"]
    assert len({run.params["seed"] for run in runs}) == 3
    assert "Give a larger trials=" in hoverpilot("search", "-cd", "mine", "resume=found", status=2)


def test_the_audit_rejects_before_training_and_poor_trials_are_pruned(monkeypatch, tmp_path):
    plan, trained = (
        config.load_plan(
            "search", ["reward=naive", SPIN, "search.helpers=null", "trials=24", f"out={tmp_path}"]
        ),
        [],
    )

    def scores(own):
        error = abs(own.reward.terms["position_penalty"].weight - 0.1)
        return {"scorecard": dict.fromkeys(LABELS, 1) | {"score": 100 / (1 + error)}}

    def pretend_to_train(own, watch, **_):
        trained.append(int(own.out.name))
        watch(scores(own))
        return Result(scores(own), None), None

    monkeypatch.setattr(train, "train", pretend_to_train)
    journal(plan).begin(plan.start, {})
    trials.run_trials(plan, 0)
    ended = journal(plan).trials()
    assert ended[0].outcome == "rejected"
    assert trained == [trial.number for trial in ended if trial.outcome != "rejected"]
    assert len(trained) == 24
    best = journal(plan).best()[0]
    assert max(trial.score for trial in ended if trial.outcome == "pruned") < best.score
    assert best.values["position_penalty.weight"] == pytest.approx(0.1, abs=0.02)


@pytest.mark.slow
@sends_signals
def test_a_killed_search_resumes(hoverpilot):
    arguments = ("-m", "hoverpilot.search", "search.factor=1.5", "trials=3", *SMALL)
    with running(*arguments, start_new_session=True) as process:
        wait_for(lambda: any(Path("found").glob("trials/*/config.yaml")), process)
        os.killpg(process.pid, signal.SIGKILL)
    cut = [
        path.parent
        for path in Path("found").glob("trials/*/config.yaml")
        if not path.with_name("metrics.json").exists()
    ]
    hoverpilot("search", "resume=found", "hydra/launcher=basic")
    assert len(list(Path("found").glob("trials/*/metrics.json"))) >= 3
    assert {mlflow_run(folder)[1].info.status for folder in cut} == {"KILLED"}
    assert Path("found/reward/found.yaml").is_file()

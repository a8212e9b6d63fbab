"""A study's list and its jobs' folders are its only record, so every way of reading it agrees."""

import importlib
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from support import QUICK, SHORT_EXAM, pasted, read, write

from hoverpilot import Study
from hoverpilot.errors import ConfigError, Diverged
from hoverpilot.jobs import train
from hoverpilot.reports import leaderboard


def test_failed_and_missing_runs_are_in_the_verdict(hoverpilot, monkeypatch):
    audit = train.audit

    def diverge(plan):
        if plan.design == "naive" or (plan.design, plan.seed) == ("smooth", 1):
            raise Diverged("Training diverged by step 9: a weight has reached inf. Lower the learning rate.")
        return audit(plan)

    with monkeypatch.context() as patch:
        patch.setattr(train, "audit", diverge)
        hoverpilot("train", "-m", *QUICK, "reward=balanced,smooth,naive", "seeds=2", "out=sweep", status=1)
    shutil.rmtree("sweep/3")
    hoverpilot("compare", "runs=sweep", "out=report")
    for said in (Path("report/verdict.md").read_text("utf-8"), Study.open("sweep").verdict):
        assert "leaving out 4 runs with no score" in said
        assert (
            "Of the 2 runs of balanced, the one in folder 3 did not finish. Its scores are of the other 1"
            in said
        )
        assert (
            "smooth, the one in folder 4 failed (Training diverged by step 9: a weight has reached inf)"
            in said
        )
        assert re.search(r"naive, those in folders 2 and 5 failed .* It has no score", said)
    assert "| naive | no run |" in Path("report/verdict.md").read_text("utf-8")
    assert "2 failed, 0 waiting" in Path("report/report.html").read_text("utf-8")
    assert "4 jobs, beside 2" in hoverpilot("train", "resume=sweep")
    assert "no score" not in Study.open("sweep").verdict


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_what_trains_and_what_is_saved_are_both_the_file_as_it_is_now(workers, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", str(workers))

    def trained_on(folder, value):
        text = (
            f"import edited_scale\ndef term(step):\n    return 0 * step.state.tilt + edited_scale.K + {value}"
        )
        write(f"{folder}/edited.py", text)
        write(f"{folder}/edited_scale.py", f"K = {10 * value}")
        if value == 3:
            importlib.reload(sys.modules["edited"])
        design = {"mine": ["reward.terms.speed_penalty.function=edited.term"]}
        study = Study.run(design, seeds=workers, out="out", overrides=QUICK, config_dir=folder)
        for run in study.runs.folder:
            assert Path("out", run, "source/edited.py").read_text("utf-8") == text
        return set(study.curves.query("curve == 'measure/edited.term'").value)

    changes = [("one", 1), ("one", 2), ("one", 3), ("two", 4)]
    assert [trained_on(*change) for change in changes] == [{11}, {22}, {33}, {44}]


def test_a_term_in_main_is_refused(monkeypatch):
    monkeypatch.setattr(sys.modules["__main__"], "lean", lambda step: step.state.tilt, raising=False)
    with pytest.raises(ConfigError, match=r"__main__\.lean.*Put it in a file"):
        Study.run({"mine": ["reward.terms.speed_penalty.function=__main__.lean"]}, out="out", overrides=QUICK)


def test_a_settled_folder_keeps_its_runs_and_its_verdict(scoring):
    rng = np.random.default_rng(0)
    trained = scoring(lambda plan: rng.normal(70, 1.5))
    first, second = (Study.run({"a": [], "b": []}, "auto", out="out", overrides=QUICK) for _ in range(2))
    assert len(first.runs) == len(second.runs) == len(trained) > 8
    assert first.verdict == second.verdict == Study.open("out").verdict


def test_a_scorecard_that_is_added_is_taken_without_training_again():
    write(
        "mine/scorecard/two.yaml",
        "defaults: [/exam@gusts: gusts, _self_]\ngusts: {duration_s: 0.5, window_s: 0.5}",
    )
    first = Study.run({"a": []}, 1, out="out", overrides=QUICK)
    record, weights = read("out/0/run.json"), first.policy("a").weights
    second = Study.run({"a": ["scorecard=two"]}, 1, out="out", overrides=QUICK, config_dir="mine")
    assert ("scorecard/score" in first.runs, "scorecard/score" in second.runs) == (False, True)
    assert read("out/0/run.json")["mlflow_run_id"] == record["mlflow_run_id"]
    assert all((second.policy("a").weights[name] == weights[name]).all() for name in weights)


def test_the_advice_for_more_seeds_keeps_the_ranking_that_it_was_given_under(scoring, hoverpilot):
    rng = np.random.default_rng(0)
    trained = scoring(lambda plan: rng.normal(70, 0.5))
    hoverpilot("train", "-m", *QUICK, "name=a,b", "seeds=auto", "out=sweep")
    settled = len(trained)
    printed = hoverpilot("compare", "runs=sweep", "rank_by=calm", "margin=0.3", "out=report")
    _, *advice = pasted(re.search("More seeds would settle what is open: `(.*)`", printed)[1])
    hoverpilot(*advice, f"max_runs={settled + 2}")
    assert len(trained) > settled
    assert leaderboard.load(Path("sweep")).margin == 0.3


def test_an_exam_for_every_run_becomes_the_studys_ranking_and_is_not_taken_twice(hoverpilot):
    hoverpilot("train", "-m", *QUICK, "out=sweep")
    exam = ("evaluate", "runs=sweep", "exam=gusts", "rank_by=gusts", *SHORT_EXAM)
    hoverpilot(*exam)
    assert leaderboard.load(Path("sweep")).ranked_by == "twin/gusts"
    assert "not every run has taken that yet" in hoverpilot("train", "resume=sweep", "seeds=2")
    assert "1 jobs, beside 1 that are finished" in hoverpilot(*exam)
    assert "gusts in the twin" in Study.open("sweep").verdict
    assert "the policy of" not in hoverpilot("train", "resume=sweep", "steps=3072")


def test_other_files_in_a_runs_source_do_not_split_its_design(hoverpilot):
    write("mine/split.py", "def term(step):\n    return step.state.tilt")
    term = "reward.terms.speed_penalty.function=split.term"
    hoverpilot("train", "-m", "-cd", "mine", term, *QUICK, "seeds=2", "out=sweep")
    for stray in (".ipynb_checkpoints/split-checkpoint.py", "Untitled.py"):
        write(f"sweep/0/source/{stray}", "x = 1")
    assert [len(design.runs) for design in leaderboard.load(Path("sweep")).designs] == [2]

"""`ablate`, a search with a goal, and `new`."""

import csv
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import dulwich.porcelain
import pytest
import yaml
from support import QUICK, ROOT, assert_reads_well, plan, write

from hoverpilot.study.ablation.answers import Answers
from hoverpilot.study.ablation.variants import Variant
from hoverpilot.study.report.statistics import Judge
from hoverpilot.study.search.goal import Goal

SERIAL = (*QUICK, "hydra/launcher=basic")


@pytest.mark.pictures
def test_an_ablation_writes_a_papers_files_and_trains_only_new_seeds(hoverpilot, browser):
    keys = "vary=[boundary_proximity_penalty.params.margin_ratio]"
    printed = hoverpilot(
        "ablate", "reward=classic", "name=[a]_b&c%가", keys, "levels=[2,4]", "seeds=1", *SERIAL, "out=out"
    )
    assert "margin_ratio × 4 is left out" in printed
    assert "init=" not in hoverpilot("ablate", "resume=out", "algo.envs=8", status=2)
    assert "2 jobs, beside 2 that are finished" in hoverpilot(
        "ablate", "resume=out", "seeds=2", "hydra/launcher=basic"
    )
    with Path("out/runs.csv").open(encoding="utf-8") as file:
        margins = [row["boundary_proximity_penalty.params.margin_ratio"] for row in csv.DictReader(file)]
    assert sorted(margins) == ["", "", "0.6", "0.6"]
    assert Path("out/figures/effects.pdf").read_bytes().startswith(b"%PDF")
    assert len(list(Path("out/figures").glob("*.svg"))) == 3
    assert r"{[a]\_\allowbreak{}b\&c\%" in Path("out/table.tex").read_text("utf-8")
    if shutil.which("pdflatex"):
        write("paper.tex", r"\documentclass{article}\begin{document}\input{out/table}\end{document}")
        subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], check=True, stdin=subprocess.DEVNULL)
        assert b"Overfull" not in Path("paper.log").read_bytes()
    assert_reads_well(browser, "out/report.html")


def test_each_term_goes_off_in_turn_and_any_number_can_vary(hoverpilot):
    tried = plan("ablate", "reward=aggressive").variants
    assert "stick_movement_penalty" not in [variant.subject for variant in tried]  # it is off already
    for variant, one in tried.items():
        assert [
            name for name, term in one.reward.terms.items() if not term.weight and "stick" not in name
        ] == [variant.subject]
    assert [one.steps for one in plan("ablate", "vary=[steps]", "levels=[0.5]").variants.values()] == [
        500_000
    ]
    typed = ("algo.params.learning_rate=1", "vary=[algo.params.learning_rate,algo.params.n_epochs]")
    levels = plan("ablate", *typed, "levels=[0.25,0.5]").variants
    assert [one.algo.params["learning_rate"] for one in levels.values()] == [0.25, 0.5, 1, 1]
    assert [variant.name for variant in levels][2:] == ["algo.n_epochs = 1", "algo.n_epochs = 2"]
    for key in ("algo.steps", "exam.max_position_rms_m"):
        assert "does not shape" in hoverpilot("ablate", f"vary=[{key}]", status=2)
    assert "Check its spelling" in hoverpilot("ablate", "vary=[position_penalty.wieght]", status=2)


@pytest.mark.parametrize(
    ("gains", "words"),
    [
        ({0: 20}, "x does harm: without it, the design scores 20.0 points more"),
        ({0: 0.5}, "x makes no difference, within 3 points"),
        ({0.5: 4, 2: -5}, r"x is too large: half as much scores 4.0 points more.*twice as much scores 5.0"),
        ({0.5: -9, 2: 0}, "x is the right size: half as much scores 9.0 points less"),
    ],
)
def test_each_answer_is_one_plain_sentence(gains, words):
    class Design(SimpleNamespace):
        __hash__ = object.__hash__

    usual, variants = [70, 70.5, 71, 70, 71], [Variant("x", factor, {}) for factor in gains]
    effects = {
        Design(name=one.name): Judge(1, 3).between([[score + gains[one.factor] for score in usual]], [usual])
        for one in variants
    }
    compared = SimpleNamespace(designs=list(effects), effects=effects, margin=3, metric="score")
    assert re.match(words, Answers(compared, variants).sentences()[0])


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
    assert "No trial met the limits." in hoverpilot(*search, *easy, "out=out")
    assert "the line is the front" in Path("out/report.html").read_text("utf-8")
    assert "from 0 to 1" in hoverpilot(*search, "+search.goal.at_least={calm/success_rate:95}", status=2)
    assert "is not measured" in hoverpilot(*search, "search.goal.minimize=storm/score", status=2)


def test_a_new_project_runs_under_dvc_and_is_never_overwritten(hoverpilot):
    hoverpilot("new", "my study")
    assert "exists already" in hoverpilot("new", "my study", status=2)
    study = Path("my study/pipelines/study.yaml")
    short = (
        study.read_text("utf-8").replace("[0, 1, 2]", "[0]").replace("  balanced: [reward=balanced]\n", "")
    )
    write(study, short.replace("overrides: []", f"overrides: [{', '.join(QUICK)}]"))
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    dulwich.porcelain.init("my study").close()  # DVC's own git, as Windows may have no other
    for command in (["init"], ["repro"], ["plots", "show"]):
        subprocess.run(
            [sys.executable, "-m", "dvc", *command], cwd="my study", env=os.environ | path, check=True
        )
    for page in ("results/report/report.html", "dvc_plots/index.html"):
        assert "climb_penalty" in Path("my study", page).read_text("utf-8")


def test_a_new_project_finds_its_conf_pins_its_version_and_has_our_pipeline(hoverpilot, monkeypatch):
    hoverpilot("new", "mine")
    monkeypatch.chdir("mine")
    assert "climb_penalty" in hoverpilot("train", "reward=mine", "--cfg")
    assert re.search(
        r"^hoverpilot\[dvc\]( @ \S+|==[\d.]+)$", Path("requirements.txt").read_text("utf-8"), re.M
    )
    for name in (".dvcignore", "pipelines/terms.vega.json", "pipelines/learning.vega.json"):
        assert Path(name).read_bytes() == (ROOT / name).read_bytes()
    ours, theirs = (yaml.safe_load((top / "dvc.yaml").read_bytes()) for top in (ROOT, Path()))
    assert (ours["stages"], ours["plots"]) == (theirs["stages"], theirs["plots"])


def test_a_new_project_that_cannot_be_written_leaves_nothing(hoverpilot):
    write("mine/pipelines", "a file, where a folder should go")
    printed = hoverpilot("new", "mine", status=1)
    assert "out=" not in printed
    assert [path.name for path in Path("mine").rglob("*")] == ["pipelines"]

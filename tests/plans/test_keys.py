import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from support import QUICK, SHORT_EXAM, mlflow_run, plan, write

from hoverpilot import config
from hoverpilot.common.marks import MAY_CHANGE, marked
from hoverpilot.jobs.train_plan import Train
from hoverpilot.plans import keys
from hoverpilot.reports import leaderboard, verdict


def seeds_by_design(folder="runs"):
    return {design.name: len(design.runs) for design in leaderboard.load(Path(folder)).designs}


def test_a_seed_extended_and_a_seed_trained_straight_are_two_designs(hoverpilot):
    hoverpilot("train", *QUICK, "steps=1024", "out=runs/extended")
    hoverpilot("train", "resume=runs/extended", "steps=2048")
    hoverpilot("train", *QUICK, "out=runs/straight")
    assert config.load_plan("train", ["rerun=runs/extended"]).extended_from is None
    shutil.copytree("runs/straight", "runs/twice")
    compared = leaderboard.load(Path("runs"))
    assert sorted((design.name, len(design.runs)) for design in compared.designs) == [
        ("precise extended_from=1024", 1),
        ("precise extended_from=None", 1),
    ]
    assert compared.notes == ("twice has the design and the seed of straight, and is left out.",)


def test_an_easier_task_is_named_and_never_wins_or_is_pooled(untrained, hoverpilot):
    shutil.copytree(untrained, "runs/all")
    hoverpilot("train", *QUICK, "env.controls=[throttle]", "out=runs/throttle")
    for number, controls in enumerate(([], ["env.controls=[throttle]"])):
        hoverpilot("evaluate", "policy=pid", *controls, *SHORT_EXAM, f"out=runs/pid{number}")
    compared = leaderboard.load(Path("runs"))
    assert compared.notes == ("In twin/calm, the runs differ in env.controls, so some had an easier task.",)
    assert "name no winner" in verdict.standing(compared)
    assert [metrics["episodes"] for metrics in compared.others["PID pilot"].values()] == [2, 2]


@pytest.mark.parametrize(
    ("change", "same_design", "same_exam"),
    [
        ("seed=1", True, True),
        ("experiment=other", True, True),
        ("episodes=7", True, True),
        ("reward=smooth", False, True),
        ("env/boundary=wide", False, True),
        ("env.rate_hz=25", False, False),
        ("aircraft=foamy", False, False),
        ("exam.max_position_rms_m=1", False, False),
    ],
)
def test_what_each_key_covers(change, same_design, same_exam):
    usual, changed = plan("train").to_tree(), plan("train", change).to_tree()
    assert (keys.training(usual, {}) == keys.training(changed, {})) == same_design
    assert (keys.exam(usual) == keys.exam(changed)) == same_exam


def test_a_field_with_no_mark_splits_a_design_and_cannot_change():
    @dataclass(frozen=True, kw_only=True)
    class Newer(Train):
        forgotten: int = 1

    trees = [plan("train").stage(Newer, forgotten=value).to_tree() for value in (1, 2)]
    assert keys.differing([keys.training(tree, {}, Newer) for tree in trees]) == ["forgotten"]
    assert set(marked(Newer, MAY_CHANGE)) == {
        *("overrides", "steps", "extended_from", "algo.steps", "seeds", "max_runs"),
        *("rank_by", "baseline", "margin", "flights"),
        *("env.readiness", "simulator.host", "simulator.port"),
    }


def test_an_edit_to_a_term_makes_another_design_and_a_comment_does_not(hoverpilot, monkeypatch):
    write(
        "mine/reward/mine.yaml",
        "defaults: [balanced, _self_]\nterms: {lean: {function: edited.lean, weight: 1}}",
    )
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for run, (seed, body) in enumerate(
        [(0, "step.state.tilt"), (1, "step.state.tilt  # rad"), (0, "2 * step.state.tilt")]
    ):
        write("mine/edited.py", f"def lean(step):\n    return {body}\n")
        sys.modules.pop("edited", None)
        hoverpilot("train", "-cd", "mine", "reward=mine", *QUICK, f"seed={seed}", f"out=runs/{run}")
    designs = seeds_by_design()
    assert sorted(designs.values()) == [1, 2]
    assert all(name.startswith("mine code=") for name in designs)
    printed = hoverpilot("train", "-cd", "mine", "resume=runs/0", "steps=4096", status=2)
    assert f"--config-dir {Path('runs/0/source')}" in printed
    assert "2 *" not in Path("runs/0/source/edited.py").read_text("utf-8")


def test_the_number_of_exams_along_the_way_is_part_of_a_design(hoverpilot):
    hoverpilot("train", "-m", *QUICK, "schedule.exams=1,2", "out=runs")
    assert seeds_by_design() == {"precise schedule.exams=1": 1, "precise schedule.exams=2": 1}


def test_pid_pilots_with_other_gains_have_a_row_each(untrained, hoverpilot):
    shutil.copytree(untrained, "runs/run")
    for gain in (3.5, 2):
        hoverpilot("evaluate", "policy=pid", f"pid.attitude={gain}", *SHORT_EXAM, f"out=runs/{gain}")
    pilots = leaderboard.load(Path("runs")).others
    assert set(pilots) == {"PID pilot pid.attitude=3.5", "PID pilot pid.attitude=2.0"}


def test_runs_that_begin_from_seeds_of_one_design_are_one_design(untrained, hoverpilot):
    hoverpilot("train", *QUICK, "seed=1", "out=same")
    hoverpilot("train", *QUICK, "reward=smooth", "out=other")
    for seed, first in enumerate((untrained, "same", "other")):
        hoverpilot("train", *QUICK, f"init={first}", f"seed={seed}", f"out=runs/{seed}")
    designs = {name.rpartition("-")[0]: seeds for name, seeds in seeds_by_design().items()}
    assert designs == {"precise init=precise": 2, "precise init=smooth": 1}


def test_scores_do_not_pass_to_other_weights(untrained, trained, hoverpilot):
    shutil.copytree(untrained, "runs/poor")
    shutil.copytree(trained, "runs/good")
    shutil.copy(untrained / "policy.safetensors", "runs/good")
    compared = leaderboard.load(Path("runs"))
    assert [run.folder.name for design in compared.designs for run in design.runs] == ["poor"]
    assert "good holds other weights" in compared.notes[0]
    hoverpilot("evaluate", "policy=runs/good", "exam=gusts", "seed=77", *SHORT_EXAM)
    assert "twin/trainer/gusts/success_rate" not in mlflow_run(trained)[1].data.metrics
    assert "are not this run's" in hoverpilot("train", "resume=runs/good", "steps=2000000", status=2)

"""However a study is stopped, resumed, extended and widened, it ends with each wanted run exactly once."""

import csv
import random
import shutil
from pathlib import Path

import pytest
from support import QUICK, pasted, read

from hoverpilot import Study
from hoverpilot.jobs import train
from hoverpilot.reports import leaderboard, next_step, phrases
from hoverpilot.reports.design import Design

RAMP = "reward.terms.spin_penalty.ramp={from:0,until:0.5}"
ABLATION = ("ablate", *QUICK, "vary=[spin_penalty.weight]", "levels=[2]", "out=out")


def ranked(folder):
    with Path(folder, "runs.csv").open(encoding="utf-8") as file:
        return sorted((row["design"], int(row["seed"]), int(row["steps"])) for row in csv.DictReader(file))


@pytest.fixture
def stop_at(monkeypatch):
    """Ctrl-C, in the job of that number from now: as it begins, or once it has trained."""
    countdown = {}

    def stopping(name):
        work = getattr(train, name)

        def stop_or_work(*arguments):
            countdown[name] = countdown.get(name, -1) - 1
            if countdown[name] == -1:
                raise KeyboardInterrupt("Continue with resume=sweep")
            return work(*arguments)

        monkeypatch.setattr(train, name, stop_or_work)

    stopping("audit")
    stopping("_take_exams")
    return lambda job, trained=False: countdown.update({"_take_exams" if trained else "audit": job})


@pytest.mark.parametrize("order", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_any_order_of_stops_steps_and_seeds_leaves_each_run_once(order, hoverpilot, stop_at):
    rng, steps, seeds = random.Random(order), 1024, 1
    stop_at(1)
    hoverpilot("train", "-m", *QUICK, RAMP, "reward=balanced,smooth", "steps=1024", "out=sweep", status=130)
    for change in rng.sample(["steps", "seeds", "steps", "nothing"], 4):
        steps, seeds = steps + 1024 * (change == "steps"), seeds + (change == "seeds")
        more = {"steps": [f"steps={steps}"], "seeds": [f"seed=range({seeds})"]}.get(change, [])
        stop_at(rng.randrange(2) * bool(more), trained=rng.random() < 0.5)
        hoverpilot("train", "resume=sweep", *more, status=130)
    hoverpilot("train", "resume=sweep")
    assert ranked("sweep") == [(name, seed, 3072) for name in ("balanced", "smooth") for seed in (0, 1)]
    assert len(list(Path("sweep").glob("*/config.yaml"))) == 4
    hoverpilot("train", "-m", *QUICK, RAMP, "reward=balanced,smooth", "steps=3072", "seed=1", "out=new")
    for design in ("balanced", "smooth"):  # more steps trained it afresh, so it equals a new study
        grown, new = (Study.open(folder).policy(design, seed=1).weights for folder in ("sweep", "new"))
        assert all((grown[name] == new[name]).all() for name in new)


def test_a_sweep_refuses_a_change_that_is_not_to_its_budget_or_its_seeds(untrained, hoverpilot):
    hoverpilot("train", "-m", *QUICK, "out=sweep")
    assert "steps=1024 is under the 2048" in hoverpilot("train", "resume=sweep", "steps=1024", status=2)
    assert "a change to episodes" in hoverpilot("train", "resume=sweep", "episodes=7", status=2)
    assert "only seed=" in hoverpilot("train", "-m", "resume=sweep", "steps=3000,4000", status=2)
    assert "steps: 4096" in hoverpilot("train", "resume=sweep", "steps=4096", "--cfg")
    assert f"policy: {Path('sweep/0')}" in hoverpilot("evaluate", "runs=sweep", "--cfg")


def test_an_ablation_takes_more_steps_keeps_its_seeds_and_sets_aside_a_run_that_was_changed(hoverpilot):
    hoverpilot(*ABLATION, "seeds=2", "steps=1024")
    assert "seeds=2, which can only grow" in hoverpilot("ablate", "resume=out", "seeds=1", status=2)
    hoverpilot("train", "resume=out/runs/baseline/seed0", "steps=3072")
    hoverpilot("ablate", "resume=out", "steps=2048")
    names = ("precise", "spin_penalty.weight × 2")
    assert ranked("out") == [(name, seed, 2048) for name in names for seed in (0, 1)]
    assert read("out/earlier/seed0-2/metrics.json")["steps"] == 3072


def test_the_advice_to_train_on_is_a_command_that_works(hoverpilot, monkeypatch):
    monkeypatch.setattr(Design, "late_gain", 9)
    search = ("search", *QUICK, "steps=1024", "trials=1", "finalists=1", "final_seeds=1", "out=found")
    hoverpilot(*search)
    advice = next_step.of(leaderboard.load(Path("found"), [Path("found/finals")]))
    hoverpilot(*pasted(advice.split(phrases.CODE)[1])[1:])
    assert ranked("found") == [("precise", 2_000_000_000, 4096)]
    assert read("found/trials/0/metrics.json")["steps"] == 1024


def test_a_searchs_advice_to_add_seeds_is_a_command_that_works(hoverpilot, monkeypatch):
    monkeypatch.setattr(Design, "has_learnt", True)
    monkeypatch.setattr(Design, "passes_an_exam", True)
    narrow = ("trials=2", "search.factor=1.2", "finalists=1", "final_seeds=1")
    hoverpilot("search", *QUICK, "steps=1024", *narrow, "out=found")
    advice = next_step.of(leaderboard.load(Path("found"), [Path("found/finals")]))
    hoverpilot(*pasted(advice.split(phrases.CODE)[1])[1:])
    assert len(ranked("found")) == 2 * 4


def test_a_new_seed_is_refused_if_its_init_policy_has_changed(untrained, trained, hoverpilot):
    shutil.copytree(untrained, "base")
    hoverpilot("train", "-m", *QUICK, "init=base", "out=sweep")
    shutil.copy(trained / "policy.safetensors", "base")
    assert "holds other weights" in hoverpilot("train", "resume=sweep", "seeds=2", status=1)

"""However a study is stopped, resumed, extended and widened, it ends with each wanted run exactly once."""

import csv
import random
import re
import shutil
import signal
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from support import QUICK, SHORT_EXAM, mlflow_run, pasted, plan, posix_only, read, write

from hoverpilot import config, train
from hoverpilot.common.marks import MAY_CHANGE, marked
from hoverpilot.config.compose import Composer
from hoverpilot.engine import Job, Launcher
from hoverpilot.errors import HoverPilotError
from hoverpilot.study import keys
from hoverpilot.study.report import comparison, verdict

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
    for run in Path("sweep").glob("*/curves.json"):  # a late seed goes through the same budgets
        assert read(run)["ramp/spin_penalty"] == {"step": [1024, 2048, 3072], "value": [0.4] * 3}


def test_a_seed_extended_and_a_seed_trained_straight_are_two_designs(hoverpilot):
    hoverpilot("train", *QUICK, "steps=1024", "out=runs/extended")
    hoverpilot("train", "resume=runs/extended", "steps=2048")
    hoverpilot("train", *QUICK, "out=runs/straight")
    assert config.load_plan("train", ["rerun=runs/extended"]).budgets == [1024, 2048]
    assert config.load_plan("train", ["rerun=runs/extended", "steps=9000"]).budgets == [9000]
    shutil.copytree("runs/straight", "runs/twice")
    compared = comparison.load(Path("runs"))
    assert sorted((design.name, len(design.runs)) for design in compared.designs) == [
        ("balanced earlier_steps=None", 1),
        ("balanced earlier_steps=[1024]", 1),
    ]
    assert compared.notes == ("twice has the design and the seed of straight, and is left out.",)


def test_a_sweep_refuses_a_change_that_is_not_to_its_budget_or_its_seeds(untrained, hoverpilot):
    hoverpilot("train", "-m", *QUICK, "out=sweep")
    assert "steps=1024 is under the 2048" in hoverpilot("train", "resume=sweep", "steps=1024", status=2)
    assert "a change to episodes" in hoverpilot("train", "resume=sweep", "episodes=7", status=2)
    assert "only seed=" in hoverpilot("train", "-m", "resume=sweep", "steps=3000,4000", status=2)
    assert "steps: 4096" in hoverpilot("train", "resume=sweep", "steps=4096", "--cfg")
    assert f"policy: {Path('sweep/0')}" in hoverpilot("evaluate", "runs=sweep", "--cfg")


def test_an_ablation_takes_more_steps_keeps_its_seeds_and_leaves_a_run_that_was_changed(hoverpilot):
    hoverpilot(*ABLATION, "seeds=2", "steps=1024")
    assert "seeds=2, which can only grow" in hoverpilot("ablate", "resume=out", "seeds=1", status=2)
    hoverpilot("train", "resume=out/runs/baseline/seed0", "steps=3072")
    hoverpilot("ablate", "resume=out", "steps=2048")
    names = ("balanced", "spin_penalty.weight × 2")
    assert ranked("out") == [(name, seed, 2048) for name in names for seed in (0, 1)]
    assert read("out/runs/baseline/seed0/metrics.json")["steps"] == 3072


def test_the_advice_to_train_on_is_a_command_that_works(hoverpilot, monkeypatch):
    monkeypatch.setattr(comparison.Design, "late_gain", 9)
    search = ("search", *QUICK, "steps=1024", "trials=1", "finalists=1", "final_seeds=1", "out=found")
    hoverpilot(*search)
    (advice,) = verdict.still_improving(comparison.load(Path("found"), [Path("found/finals")]))
    hoverpilot(*pasted(re.search("`(.*)`", advice)[1])[1:])
    assert ranked("found") == [("balanced", 2_000_000_000, 4096)]
    assert read("found/trials/0/metrics.json")["steps"] == 1024


def test_an_easier_task_is_named_and_never_wins_or_is_pooled(untrained, hoverpilot):
    shutil.copytree(untrained, "runs/all")
    hoverpilot("train", *QUICK, "env.controls=[throttle]", "out=runs/throttle")
    for number, controls in enumerate(([], ["env.controls=[throttle]"])):
        hoverpilot("evaluate", "policy=pid", *controls, *SHORT_EXAM, f"out=runs/pid{number}")
    compared = comparison.load(Path("runs"))
    assert compared.notes == ("In twin/calm, the runs differ in env.controls, so some had an easier task.",)
    assert "name no winner" in verdict.headline(compared)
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
    class Newer(train.Train):
        forgotten: int = 1

    trees = [plan("train").stage(Newer, forgotten=value).to_tree() for value in (1, 2)]
    assert keys.differing([keys.training(tree, {}, Newer) for tree in trees]) == ["forgotten"]
    assert set(marked(Newer, MAY_CHANGE)) == {
        *("overrides", "steps", "earlier_steps", "algo.steps", "seeds", "max_runs"),
        *("env.readiness", "simulator.host", "simulator.port"),
    }


def test_a_failed_job_stops_no_later_batch_and_no_file_of_the_users_is_deleted(hoverpilot):
    write("sweep/notes/error.txt", "mine")
    broken = "algo.params.policy_kwargs.activation_fn=Nope,ReLU"
    printed = hoverpilot(
        "train", "-m", *QUICK, broken, "hydra.sweeper.max_batch_size=1", "out=sweep", status=1
    )
    assert "1 of the jobs failed" in printed
    assert "Nope" in Path("sweep/0/job.log").read_text("utf-8")
    assert ranked("sweep") == [("balanced", 0, 2048)]
    assert Path("sweep/notes/error.txt").read_text("utf-8") == "mine"


@posix_only("it needs SIGKILL")
def test_a_killed_worker_gets_advice(monkeypatch):
    class Dies:
        def __reduce__(self):
            return signal.raise_signal, (signal.SIGKILL,)

    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")
    launcher = Launcher.chosen_in(
        Composer("base"), ["hydra/launcher=joblib", "hydra.launcher.n_jobs=2"], Path()
    )
    jobs = [Job("", Path(name).resolve(), Dies(), replace(plan("train"), out=Path(name))) for name in "ab"]
    with pytest.raises(HoverPilotError, match=r"lack of memory.*n_jobs=1\. Go on so"):
        launcher.launch(jobs, "Go on so.")


def test_callbacks_see_each_job_of_a_sweep(hoverpilot):
    write(
        "mine/watching.py",
        "from hydra.experimental.callback import Callback\n"
        "class Watch(Callback):\n"
        "    def on_job_end(self, config, job_return, **_):\n"
        "        print('saw', config.seed, config.hydra.job.num, job_return.status.name)\n"
        "    def on_multirun_end(self, config, **_):\n"
        "        print('saw the end')\n",
    )
    watched = ("-cd", "mine", "+hydra.callbacks.watch._target_=watching.Watch")
    printed = hoverpilot("evaluate", "-m", *watched, "policy=pid", "seed=4,5", *SHORT_EXAM)
    assert re.findall("saw (.*)", printed) == ["4 0 COMPLETED", "5 1 COMPLETED", "the end"]


def test_a_rerun_follows_the_presets_that_its_first_run_followed(trained, untrained):
    again = config.load_plan("train", [f"rerun={trained}", "routine=random"])
    assert again.to_tree() | {"rerun": None, "overrides": []} == (
        plan("train", "routine=random").to_tree() | {"overrides": []}
    )
    assert config.load_plan("train", [f"rerun={untrained}", "routine=random"]).steps == 2048


def test_the_default_of_a_preset_comes_last_wherever_it_is_written():
    assert plan("train", "steps='${preset:{default:1, twin:5}}'").steps == 5


def test_autotune_keeps_the_generalist_when_its_network_is_spelt_out():
    spelt = plan("autotune", "algo.params.policy_kwargs.net_arch=[128,128]")
    assert (spelt.init, spelt.steps) == ("generalist", 3_000_000)
    assert spelt.why_steps == "the preset for a start from the generalist's teacher"


def test_a_run_says_its_steps_and_takes_mlflows_own_experiment_name(hoverpilot, monkeypatch):
    monkeypatch.setenv("MLFLOW_EXPERIMENT_NAME", "thesis")
    printed = hoverpilot("train", *QUICK, "out=run")
    assert re.match(r"Training ppo for 2,048 steps \(as set\)\. Expect about \d+ s\.", printed)
    client, run = mlflow_run("run")
    assert client.get_experiment(run.info.experiment_id).name == "thesis"


def test_a_new_seed_is_refused_if_its_init_policy_has_changed(untrained, trained, hoverpilot):
    shutil.copytree(untrained, "base")
    hoverpilot("train", "-m", *QUICK, "init=base", "out=sweep")
    shutil.copy(trained / "policy.safetensors", "base")
    assert "holds other weights" in hoverpilot("train", "resume=sweep", "seeds=2", status=1)

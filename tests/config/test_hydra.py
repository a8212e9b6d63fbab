"""What Hydra documents for an app holds for ours."""

import itertools
import re
import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium
import hydra
import pytest
import yaml
from omegaconf import OmegaConf
from support import QUICK, SHORT_EXAM, copy_store, mlflow_run, read, write

from hoverpilot.config import grid
from hoverpilot.config.compose import Composer
from hoverpilot.jobs.train_plan import Train

SPY = """
from hydra.experimental.callback import Callback
class Spy(Callback):
    def on_run_start(self, config, **_):
        print("spied start")
    def on_job_end(self, config, job_return, **_):
        print("spied", job_return.status.name, job_return.status.value == 1 and job_return.return_value)
"""


def test_envs_can_be_made_inside_someone_elses_hydra_app(tmp_path):
    (tmp_path / "theirs.yaml").write_text("answer: 42", "utf-8")
    with hydra.initialize_config_dir(str(tmp_path), version_base="1.3"):
        assert (
            gymnasium.make("HoverPilot/Twin-v0", overrides=["reward=smooth"]).unwrapped.task.reward.name
            == "smooth"
        )
        assert hydra.compose("theirs").answer == 42


@pytest.mark.parametrize(
    ("flags", "shown"),
    [
        ("--cfg hydra", "sweeper:"),
        ("--cfg job --package algo.params", "# @package algo.params"),
        ("--cfg job", "${..duration_s}"),
        ("--cfg job --resolve", "released_s: 20"),
        ("--info defaults-tree reward=smooth", "reward: smooth"),
    ],
)
def test_flags_that_show_run_nothing(flags, shown, hoverpilot, tmp_path):
    assert shown in hoverpilot("train", *flags.split())
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("hoverpilot tra", ["train"]),
        ("hoverpilot train reward=s", ["reward=smooth"]),
        ("hoverpilot evaluate exam.dur", ["exam.duration_s="]),
    ],
)
def test_tab_completion(line, offered, hoverpilot, monkeypatch):
    assert hoverpilot("-sc", "install=bash").split()[-1] == "hoverpilot"
    monkeypatch.setenv("COMP_LINE", line)
    assert hoverpilot("-sc", "query=bash").split() == offered


def test_a_primary_config_of_ones_own_can_hold_a_sweep(hoverpilot):
    sweep = {"mode": "MULTIRUN", "sweeper": {"params": {"seed": "range(3)", "exam": "calm,gusts"}}}
    own = {
        "defaults": ["evaluate", "_self_"],
        "policy": "pid",
        "experiment": "job ${hydra:job.num}",
        "hydra": sweep,
    }
    write("mine/grid.yaml", yaml.safe_dump(own))
    assert "4 jobs" in hoverpilot(
        "evaluate", "-cd", "mine", "--config-name", "grid", "seed=5,6", *SHORT_EXAM, "out=out"
    )
    plans = [yaml.safe_load(path.read_bytes()) for path in sorted(Path("out").glob("[0-9]/evaluate.yaml"))]
    assert {(one["seed"], one["exam"]["name"]) for one in plans} == {
        *itertools.product((5, 6), ("calm", "gusts"))
    }
    assert plans[3]["experiment"] == "job 3"


def test_callbacks_see_a_single_run_and_its_objective(hoverpilot):
    write("mine/spy.py", SPY)
    spied = ("-cd", "mine", "+hydra.callbacks.spy._target_=spy.Spy")
    printed = hoverpilot("train", *spied, *QUICK, "out=run")
    assert "spied start" in printed
    assert f"spied COMPLETED {100 - read('run/metrics.json')['score']}" in printed
    printed = hoverpilot("train", *spied, *QUICK, "+algo.params.lerning_rate=1", status=2)
    assert "spied FAILED" in printed
    assert "Traceback" not in printed


@pytest.mark.parametrize("mode", [[], ["-m"]])
def test_chdir_keeps_the_users_paths_and_store(mode, untrained, shared, hoverpilot, monkeypatch, tmp_path):
    shutil.copytree(untrained, "run")
    copy_store(shared)
    monkeypatch.delenv("MLFLOW_TRACKING_URI")
    hoverpilot("evaluate", *mode, "policy=run", "hydra.job.chdir=true", "exam=gusts", *SHORT_EXAM, "out=out")
    assert len(list(Path("out").rglob("metrics.json"))) == 1
    assert list(Path().rglob("mlflow.db")) == [Path("mlflow.db")]
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{(tmp_path / 'mlflow.db').as_posix()}")
    assert "twin/gusts/success_rate" in mlflow_run("run")[1].data.metrics


SEEN = """
import os
from hydra.experimental.callback import Callback
class Seen(Callback):
    def on_job_start(self, config, **_):
        job, chosen = config.hydra.job, config.hydra.runtime.choices["exam"]
        print("seen", os.environ["JOB"], job.num, job.override_dirname, chosen, config.hydra.sweep.subdir)
"""
PLAIN_APP = """
import hydra
@hydra.main("conf", "app", "1.3")
def run(config):
    pass
run()
"""


def test_each_job_has_the_hydra_config_that_a_plain_app_would_give_it(hoverpilot):
    write("plain/seen.py", SEEN)
    write("plain/app.py", PLAIN_APP)
    write("plain/conf/app.yaml", "defaults: [exam: calm, _self_]\nseed: 0\npolicy: null\nepisodes: 9")
    for name in ("calm", "gusts"):
        write(f"plain/conf/exam/{name}.yaml", "{duration_s: 1, window_s: 1}")
    line = ["-m", "policy=pid", "exam=calm,gusts", "seed=4,5", *SHORT_EXAM]
    line += ["+hydra.callbacks.seen._target_=seen.Seen", "+hydra.job.env_set.JOB=${hydra:job.num}"]
    plain = subprocess.run(
        [sys.executable, "plain/app.py", *line], capture_output=True, text=True, check=True
    )
    expected = re.findall("seen (.*)", plain.stdout)
    assert len(expected) == 4
    assert re.findall("seen (.*)", hoverpilot("evaluate", "-cd", "plain", *line)) == expected


def test_another_sweeper_is_refused(hoverpilot):
    write("mine/hydra/sweeper/clever.yaml", "_target_: clever.Sweeper")
    line = ("train", "-m", "-cd", "mine", "hydra/sweeper=clever", "seed=0,1")
    assert "use `hoverpilot search`" in hoverpilot(*line, status=2)


def test_jobs_that_differ_only_in_numbers_share_one_composition_and_get_what_hydra_would_give(monkeypatch):
    composer, composed = Composer("train"), []
    numbers = (("0", "1e-2"), ("10", "1"), ("0.5", "2"))
    keys = ("reward.terms.spin_penalty.weight", "seed", "++reward.terms.speed_penalty.cap")
    jobs = [
        [f"reward={design}", *map("{}={}".format, keys, each)]
        for design in ("smooth", "tuned")
        for each in zip(*numbers, strict=True)
    ]
    expected = [composer.compose(job).config for job in jobs]
    monkeypatch.setattr(grid, "compose_for", lambda _, __, job: composed.append(job) or composer.compose(job))
    shared = grid._Jobs(Train, composer)
    for job, config in zip(jobs, expected, strict=True):
        assert OmegaConf.to_container(shared.compose(job).config) == OmegaConf.to_container(config)
    assert len(composed) == 2

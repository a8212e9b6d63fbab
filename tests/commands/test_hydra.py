"""What Hydra documents for an app holds for ours."""

import itertools
import shutil
from pathlib import Path

import pytest
import yaml
from support import QUICK, SHORT_EXAM, copy_store, mlflow_run, read, write

SPY = """
from hydra.experimental.callback import Callback
class Spy(Callback):
    def on_run_start(self, config, **_):
        print("spied start")
    def on_job_end(self, config, job_return, **_):
        print("spied", job_return.status.name, job_return.status.value == 1 and job_return.return_value)
"""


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

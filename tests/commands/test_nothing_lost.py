"""Mistakes, collisions and full disks lose no result, and a folder from someone else runs no code."""

import errno
import json
import os
import shutil
import sys
from pathlib import Path

import pytest
import yaml
from support import QUICK, SHORT_EXAM, mlflow_run, read, running, wait_for, write


@pytest.fixture
def run(untrained):
    return Path(shutil.copytree(untrained, "run"))


def test_resume_without_the_checkpoint_is_refused(run, hoverpilot):
    (run / "checkpoint.safetensors").unlink()
    before = {path: path.read_bytes() for path in run.rglob("*.*")}
    assert "init=run" in hoverpilot("train", "resume=run", "steps=4096", status=2)
    assert {path: path.read_bytes() for path in run.rglob("*.*")} == before


@pytest.mark.slow
def test_of_two_commands_with_one_out_the_second_is_refused(hoverpilot):
    with running("-m", "hoverpilot.train", *QUICK, "steps=100000000", "out=run") as process:
        wait_for(Path("run/.hoverpilot.lock").exists, process)
        assert "Another command is writing" in hoverpilot("train", *QUICK, "out=run", status=2)
        wait_for(Path("run/config.yaml").exists, process)
        assert "Another command is writing" in hoverpilot("train", "resume=run", status=2)


@pytest.mark.parametrize("fails", ["True", "len(step.state) == 64"], ids=["in the audit", "in training"])
def test_a_broken_term_gets_a_short_error_and_the_retry_works(fails, hoverpilot):
    module = f"terms_{len(fails)}"
    write(
        f"mine/{module}.py", f"def mine(step, k):\n    return step.state.tilt * (1 / k if {fails} else 1)\n"
    )
    write(
        "mine/reward/mine.yaml",
        "defaults: [balanced, _self_]\n"
        f"terms:\n  mine: {{function: {module}.mine, weight: 1, params: {{k: 0}}}}",
    )
    arguments = ("train", "-cd", "mine", "reward=mine", *QUICK, "out=run")
    printed = hoverpilot(*arguments, status=2).partition("error: ")[2]
    assert printed.startswith("reward.terms.mine: ")
    assert f"{module}.py, line 2" in printed
    assert len(printed.splitlines()) == 2
    hoverpilot(*arguments, "reward.terms.mine.params.k=1")


def test_a_full_disk_is_named_and_leaves_no_partial_file(hoverpilot, monkeypatch):
    def full(descriptor):
        if list(Path("run").glob(".checkpoint*")):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        printed = hoverpilot("train", *QUICK, "out=run", status=1)
    assert all(words in printed for words in ("checkpoint.safetensors", "No space left", "resume=run"))
    assert not list(Path("run").rglob("*.partial"))
    hoverpilot("train", "resume=run")


def test_a_deleted_experiment_is_named(untrained, hoverpilot):
    client, _ = mlflow_run(untrained)
    client.delete_experiment(client.create_experiment("gone"))
    printed = hoverpilot("train", *QUICK, "experiment=gone", status=1)
    assert "'gone' has been deleted" in printed
    assert "mlflow experiments restore" in printed
    assert "server" not in printed


def test_a_policys_own_module_runs_only_if_config_dir_names_it(run, hoverpilot, monkeypatch):
    write(
        "run/theirs.py", "open('ran', 'w').close()\nfrom hoverpilot.task.features import body_rates as rates"
    )
    stored = read("run/policy.json")
    monkeypatch.setattr(sys, "path", [*sys.path])
    for function, folder in (("run.theirs.rates", "."), ("theirs.rates", "run")):
        stored["observation"]["features"][4]["function"] = function
        write("run/policy.json", json.dumps(stored))
        with monkeypatch.context() as patch:
            patch.chdir(folder)
            printed = hoverpilot(
                "evaluate", f"policy={run.name if folder == '.' else '.'}", *SHORT_EXAM, status=2
            )
        assert "--config-dir" in printed
    stored["observation"]["features"][4]["function"] = "run.theirs.rates"
    write("run/policy.json", json.dumps(stored))
    assert "--config-dir" in hoverpilot("evaluate", "-cd", ".", "policy=run", status=2)
    stored["observation"]["features"][4]["function"] = "theirs.rates"
    write("run/policy.json", json.dumps(stored))
    assert not list(Path().rglob("ran"))
    hoverpilot("evaluate", "-cd", "run", "policy=run", *SHORT_EXAM)
    assert Path("ran").exists()


def test_a_stored_file_never_calls_the_standard_library(run, hoverpilot):
    stored = read("run/policy.json")
    stored["observation"]["features"][0] = {"function": "builtins.print"}
    write("run/policy.json", json.dumps(stored))
    assert "standard library" in hoverpilot("evaluate", "-cd", "run", "policy=run", status=2)


def test_compare_runs_no_term_and_resume_asks_first(run, hoverpilot):
    write("run/others.py", "open('ran', 'w').close()")
    stored = yaml.safe_load((run / "config.yaml").read_bytes())
    stored["reward"]["terms"]["speed_penalty"]["function"] = "run.others.term"
    write("run/config.yaml", yaml.safe_dump(stored))
    hoverpilot("compare", "runs=run", "out=report")
    assert "--config-dir" in hoverpilot("train", "resume=run", "steps=4096", status=2)
    assert not Path("ran").exists()


def test_a_sweep_is_refused_a_runs_folder(run, hoverpilot):
    assert "already holds" in hoverpilot("train", "-m", *QUICK, "out=run", status=2)


@pytest.mark.parametrize(
    "mistake", [["algo.params.learning_rate=1e30"], ["-m", "algo.params.policy_kwargs.activation_fn=Nope"]]
)
def test_after_a_run_that_came_to_nothing_the_same_out_works(mistake, hoverpilot):
    hoverpilot("train", *QUICK, *mistake, "out=run", status=1)
    hoverpilot("train", *QUICK, "out=run")
    assert list(Path("run/failed-1").rglob("plans.json" if "-m" in mistake else "config.yaml"))

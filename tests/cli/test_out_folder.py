import errno
import os
import shutil
from pathlib import Path

import pytest
from support import QUICK, running, wait_for, write


@pytest.fixture
def run(untrained):
    return Path(shutil.copytree(untrained, "run"))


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


def test_a_sweep_is_refused_a_runs_folder(run, hoverpilot):
    assert "already holds" in hoverpilot("train", "-m", *QUICK, "out=run", status=2)


@pytest.mark.parametrize(
    "mistake", [["algo.params.learning_rate=1e30"], ["-m", "algo.params.policy_kwargs.activation_fn=Nope"]]
)
def test_after_a_run_that_came_to_nothing_the_same_out_works(mistake, hoverpilot):
    hoverpilot("train", *QUICK, *mistake, "out=run", status=1)
    hoverpilot("train", *QUICK, "out=run")
    assert list(Path("run/failed-1").rglob("plans.json" if "-m" in mistake else "config.yaml"))

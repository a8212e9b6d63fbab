"""Each benchmark runs for a moment, in a copy, so that one whose code has rotted is seen."""

import contextlib
import importlib
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from support import ROOT, SHORT_EXAM, posix_only, running

MOMENT_S = 20
ARGUMENTS = {
    "env_rate": ["ours", "8"],
    "learning_time": ["ours", "ppo"],
    "link": ["runs"],
    "readme_animation": ["generalist"],
}
# These read a finished study, install into new venvs, or need a peer. Importing them is all that is tried.
ONLY_IMPORTED = ("floors", "study_table", "install_check", "rl_tools_time", "speed")


@pytest.mark.slow
@posix_only("it ends each benchmark by its process group")
@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("benchmarks/*.py")))
def test_it_runs_for_a_moment(name):
    for folder in ("benchmarks", "docs", "pipelines"):
        shutil.copytree(ROOT / folder, folder)
    arguments = [f"{name}.py", *ARGUMENTS.get(name, [])]
    if name in ONLY_IMPORTED:
        arguments = ["-c", f"import {name}"]
    with running(*arguments, cwd="benchmarks", start_new_session=True) as process:
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=MOMENT_S)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        printed = process.communicate()[0]
    assert process.returncode in (0, -signal.SIGKILL), printed
    assert "Traceback" not in printed


@pytest.mark.slow
def test_the_link_benchmark_gets_through_its_exam(monkeypatch):
    """Its first exam is minutes away, so a moment does not reach it."""
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    link = importlib.import_module("link")
    assert (
        link.once(
            "train", Path("run"), *link.JSBSIM, "algo=sac", "algo.ground_updates=4", "steps=100", *SHORT_EXAM
        )["episodes"]
        == 2
    )

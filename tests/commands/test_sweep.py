import os
import re
import shutil
import signal
import sqlite3
import time
from pathlib import Path

import pytest
from support import (
    QUICK,
    mlflow_run,
    posix_only,
    read,
    running,
    sends_signals,
    wait_for,
    write,
)


@pytest.mark.pictures
def test_a_sweep_is_grouped_ranked_and_keeps_names_as_text(hoverpilot):
    name = "<i>$x$ & 가[b]"
    printed = hoverpilot(
        "train", "-m", *QUICK, f"name={name}", "reward=balanced,naive", "seed=0,1", "out=sweep"
    )
    assert "cannot tell" in printed
    assert "fails its audit: Crashing pays" in printed
    assert len({mlflow_run(f"sweep/{job}")[1].data.tags["mlflow.parentRunId"] for job in range(4)}) == 1
    page = Path("sweep/report.html").read_text("utf-8")
    assert "<i>" not in page
    assert "&lt;i&gt;$x$ &amp; 가[b]" in page

    client, parent = mlflow_run("sweep")
    designs = client.search_runs([parent.info.experiment_id], f"tags.summary_of = '{parent.info.run_id}'")
    (naive,) = [run for run in designs if run.data.params["reward.name"] == "naive"]
    seeds = [read(f"sweep/{job}/curves.json")["measure/tilt_deg"]["value"][-1] for job in (2, 3)]
    assert (len(designs), naive.data.metrics["measure/tilt_deg"]) == (2, pytest.approx(sum(seeds) / 2))
    assert parent.info.run_id in printed.partition("The report:")[2]

    (Path("sweep/3") / "metrics.json").unlink()
    assert "3 did not finish" in hoverpilot("compare", "runs=sweep", "out=again")
    assert sorted(design["rank"] for design in read("again/metrics.json").values()) == [1, 2]


def test_a_failed_job_is_listed_and_an_edit_reaches_no_later_one(hoverpilot):
    design = "defaults: [balanced, _self_]\nterms:\n"
    design += "  extra: {function: meddling.meddle, weight: 1, params: {fail: false}}\n"
    write("mine/reward/mine.yaml", design)
    write(
        "mine/meddling.py",
        "from pathlib import Path\n"
        "def meddle(step, fail):\n"
        "    Path('mine/reward/mine.yaml').write_text('broken: [')\n"
        "    return step.state.tilt * (1 / (not fail))\n",
    )
    printed = hoverpilot(
        "train",
        "-m",
        "-cd",
        "mine",
        *QUICK,
        "reward=mine",
        "reward.terms.extra.params.fail=true,false",
        "out=sweep",
        status=1,
    )
    assert printed.count("Failed:") == 1
    assert "ZeroDivisionError" in printed
    assert "meddling.py, line 4" in printed
    assert mlflow_run("sweep/1")[1].info.status == "FINISHED"


@pytest.mark.slow
@pytest.mark.parametrize(
    "launcher",
    [
        (),
        pytest.param(("hydra/launcher=submitit_local",), marks=posix_only("submitit needs POSIX signals")),
    ],
)
def test_jobs_run_side_by_side_unless_told_otherwise(launcher, hoverpilot, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")
    hoverpilot("train", "-m", *QUICK, "seed=0,1", *launcher, "out=sweep")
    assert Path("sweep/0/job.log").exists()  # which only a worker writes
    assert not Path("sweep/0/flight.gif").exists()
    assert [mlflow_run(f"sweep/{job}")[1].info.run_name.split(" #")[0] for job in (0, 1)] == [
        "seed0-balanced-ppo",
        "seed1-balanced-ppo",
    ]
    assert list(read("sweep/metrics.json")) == ["balanced"]
    assert re.search(r" batch_size: '1'|timeout_min: 30", Path("sweep/multirun.yaml").read_text("utf-8"))


def as_in_a_terminal():
    """Its own process group, which heeds Ctrl-C even if the tests were started in the background."""
    os.setsid()
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.mark.slow
@sends_signals
def test_a_stopped_joblib_sweep_saves_every_job_and_resumes(hoverpilot):
    endless = (
        "steps=100000000",
        "seed=0,1,2",
        "hydra.launcher.n_jobs=2",
        "out=sweep",
    )
    with running("-m", "hoverpilot.train", "-m", *QUICK, *endless, preexec_fn=as_in_a_terminal) as process:
        wait_for(lambda: len(list(Path("sweep").glob("*/audit.json"))) == 2, process)
        time.sleep(1)  # into the training, and well before its first checkpoint
        os.killpg(process.pid, signal.SIGINT)
        printed = process.communicate(timeout=60)[0]
    assert process.returncode == 130
    assert "resume=" in printed
    assert not re.search("Traceback|Error", printed)
    began = {folder: mlflow_run(folder)[1].info for folder in ("sweep", "sweep/0", "sweep/1")}
    assert [info.status for info in began.values()] == ["KILLED"] * 3
    assert len(list(Path("sweep").glob("*/checkpoint.safetensors"))) == 2

    hoverpilot("train", "resume=sweep", "steps=20480", "hydra/launcher=basic")
    assert all(read(f"sweep/{job}/metrics.json")["steps"] >= 20480 for job in range(3))
    for folder, before in began.items():
        after = mlflow_run(folder)[1].info
        assert (after.run_id, after.status) == (before.run_id, "FINISHED")
    assert mlflow_run("sweep/2")[1].data.tags["mlflow.parentRunId"] == began["sweep"].run_id
    assert "0 jobs, beside 3 that are finished" in hoverpilot("train", "resume=sweep")


def test_jobs_in_nested_folders_are_ranked_and_a_name_is_no_formula(hoverpilot):
    subdir = "hydra.sweep.subdir=${hydra.job.override_dirname}"
    hoverpilot("train", "-m", *QUICK, "env/boundary=box,wide", "name==1+1", subdir, "out=sweep")
    assert len(read("sweep/metrics.json")) == 2
    assert Path("sweep/report.html").is_file()
    assert all(
        row.startswith("'=1+1") for row in Path("sweep/plots/ranking.csv").read_text("utf-8").splitlines()[1:]
    )


@pytest.mark.slow
def test_processes_that_start_on_an_empty_store_all_succeed(monkeypatch, tmp_path):
    monkeypatch.delenv("MLFLOW_TRACKING_URI")
    (folder := tmp_path / "50% 가").mkdir()
    monkeypatch.chdir(folder)
    script = "from hoverpilot.study.tracking import Tracker; Tracker('e').start_run('r', {}).end('FINISHED')"
    with running("-c", script) as first, running("-c", script) as second, running("-c", script) as third:
        assert [process.wait(200) for process in (first, second, third)] == [0, 0, 0]
    store = sqlite3.connect("mlflow.db")
    assert store.execute("SELECT count(*) FROM runs WHERE status = 'FINISHED'").fetchone() == (3,)
    store.close()


def test_runs_of_different_designs_have_different_names_in_mlflow(hoverpilot):
    weights, rates = "reward.terms.spin_penalty.weight=1,2", "algo.params.learning_rate=0.001,0.002"
    hoverpilot("train", "-m", *QUICK, weights, rates, "seed=2000000000", "out=sweep")
    names = [mlflow_run(f"sweep/{job}")[1].info.run_name for job in range(4)]
    assert len(set(names)) == 4
    assert names[0].startswith("balanced-ppo-seed2000000000 spin_penalty.weight=1 #")

import csv
import re
import signal
import time
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from support import (
    QUICK,
    SHORT_EXAM,
    mlflow_run,
    plan,
    posix_only,
    read,
    running,
    sends_signals,
    wait_for,
    write,
)

from hoverpilot.config.compose import Composer
from hoverpilot.errors import HoverPilotError
from hoverpilot.jobs.launcher import Job, Launcher


def ranked(folder):
    with Path(folder, "runs.csv").open(encoding="utf-8") as file:
        return sorted((row["design"], int(row["seed"]), int(row["steps"])) for row in csv.DictReader(file))


def test_a_failed_job_stops_no_later_batch_and_no_file_of_the_users_is_deleted(hoverpilot):
    write("sweep/notes/error.txt", "mine")
    broken = "algo.params.policy_kwargs.activation_fn=Nope,ReLU"
    printed = hoverpilot(
        "train", "-m", *QUICK, broken, "hydra.sweeper.max_batch_size=1", "out=sweep", status=1
    )
    assert "1 of the jobs failed" in printed
    assert "Nope" in Path("sweep/0/job.log").read_text("utf-8")
    assert ranked("sweep") == [("precise", 0, 2048)]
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


@pytest.mark.slow
@sends_signals
def test_the_workers_of_a_killed_sweep_save_and_end():
    endless = ("steps=100000000", "seed=0,1", "hydra.launcher.n_jobs=2", "out=sweep")
    with running("-m", "hoverpilot.train", "-m", *QUICK, *endless) as process:
        wait_for(lambda: len(list(Path("sweep").glob("*/audit.json"))) == 2, process)
        time.sleep(1)  # into the training, and well before its first checkpoint
        workers = psutil.Process(process.pid).children(recursive=True)
        process.kill()

        def alive():
            return [one for one in workers if one.is_running() and one.status() != psutil.STATUS_ZOMBIE]

        deadline = time.monotonic() + 60
        while (left := alive()) and time.monotonic() < deadline:
            time.sleep(0.2)
        for worker in left:
            worker.kill()
    if left:
        pytest.fail(f"{len(left)} workers outlived their parent")
    assert len(list(Path("sweep").glob("*/checkpoint.safetensors"))) == 2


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
        "seed0-precise-ppo",
        "seed1-precise-ppo",
    ]
    assert list(read("sweep/metrics.json")) == ["precise"]
    assert re.search(r" batch_size: '1'|timeout_min: 30", Path("sweep/multirun.yaml").read_text("utf-8"))

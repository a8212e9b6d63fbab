import csv
import os
import re
import signal
import time
from pathlib import Path

import pytest
from support import (
    QUICK,
    SHORT_EXAM,
    as_in_a_terminal,
    mlflow_run,
    pasted,
    read,
    running,
    sends_signals,
    wait_for,
    write,
)

SWEEP = ("-m", "reward=balanced,smooth", *QUICK, "out=sweep")


def rows():
    with Path("sweep/runs.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_seeds_and_exams_are_added_without_retraining(hoverpilot):
    hoverpilot("train", *SWEEP)
    written = {path: path.stat().st_mtime_ns for path in Path("sweep").glob("*/*.safetensors")}
    assert "2 jobs" in hoverpilot("train", "-m", "resume=sweep", "seed=range(2)")
    hoverpilot("evaluate", "runs=sweep", "exam=gusts", *SHORT_EXAM)
    assert sorted((row["design"], row["seed"]) for row in rows()) == [
        (design, seed) for design in ("balanced", "smooth") for seed in "01"
    ]
    assert all(row["gusts/score"] for row in rows())
    assert written
    assert written == {path: path.stat().st_mtime_ns for path in written}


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

    _, parent = mlflow_run("sweep")
    assert parent.info.run_id in printed.partition("The report:")[2]

    (Path("sweep/3") / "metrics.json").unlink()
    assert "the one in folder 3 did not finish" in hoverpilot("compare", "runs=sweep", "out=again")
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
    after = mlflow_run("sweep")[1].info
    assert (after.run_id, after.status) == (began["sweep"].run_id, "FINISHED")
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


def test_a_key_that_only_the_swept_designs_have_can_be_set(scoring, hoverpilot):
    trained = scoring(lambda _: 50)
    for name, parent in (("one", "classic"), ("two", "smooth")):
        text = f"defaults: [{parent}, _self_]\nterms: {{extra: {{function: speed_m_s, weight: 1}}}}"
        write(f"mine/reward/{name}.yaml", text)
    hoverpilot("train", "-m", "-cd", "mine", "reward=one,two", "reward.terms.extra.weight=0.5", "out=out")
    assert [one.reward.terms["extra"].weight for one in trained] == [0.5, 0.5]
    assert "reward=one,two" in Path("out/multirun.yaml").read_text("utf-8")


@sends_signals
@pytest.mark.parametrize("sweep", [(), ("-m", "seed=0,1")])
def test_the_advice_after_a_stop_can_be_pasted(sweep, hoverpilot, monkeypatch):
    def stop(*_, **__):
        signal.raise_signal(signal.SIGTERM)

    write("my conf/reward/mine.yaml", "defaults: [classic]\n")
    with monkeypatch.context() as patch:
        patch.setattr("hoverpilot.learning.learner.Learner.diagnostics", stop)
        words = (*sweep, *QUICK, "reward=mine", "out=my runs", "--config-dir", "my conf")
        printed = hoverpilot("train", *words, status=143)
    _, _, module, *words = pasted(printed.strip().rpartition("To go on: ")[2].splitlines()[0])
    assert (module, words[1:]) == ("hoverpilot.train", ["--config-dir", "my conf"])
    assert Path(words[0].removeprefix("resume=")).samefile("my runs")
    hoverpilot("train", *words)
    assert list(Path("my runs").rglob("metrics.json"))

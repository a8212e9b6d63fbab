"""Which runs are one design, and which weights a run's scores, export and MLflow record belong to."""

import shutil
import sys
import time
from pathlib import Path

import psutil
import pytest
from support import QUICK, SHORT_EXAM, mlflow_run, read, running, sends_signals, wait_for, write

from hoverpilot import train
from hoverpilot.engine.signals import Terminated
from hoverpilot.study.report import comparison


def seeds_by_design(folder="runs"):
    return {design.name: len(design.runs) for design in comparison.load(Path(folder)).designs}


def test_an_edit_to_a_term_makes_another_design_and_a_comment_does_not(hoverpilot, monkeypatch):
    write(
        "mine/reward/mine.yaml",
        "defaults: [balanced, _self_]\nterms: {lean: {function: edited.lean, weight: 1}}",
    )
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for run, (seed, body) in enumerate(
        [(0, "step.state.tilt"), (1, "step.state.tilt  # rad"), (0, "2 * step.state.tilt")]
    ):
        write("mine/edited.py", f"def lean(step):\n    return {body}\n")
        sys.modules.pop("edited", None)
        hoverpilot("train", "-cd", "mine", "reward=mine", *QUICK, f"seed={seed}", f"out=runs/{run}")
    designs = seeds_by_design()
    assert sorted(designs.values()) == [1, 2]
    assert all(name.startswith("mine code=") for name in designs)
    printed = hoverpilot("train", "-cd", "mine", "resume=runs/0", "steps=4096", status=2)
    assert f"--config-dir {Path('runs/0/source')}" in printed
    assert "2 *" not in Path("runs/0/source/edited.py").read_text("utf-8")


def test_the_number_of_exams_along_the_way_is_part_of_a_design(hoverpilot):
    hoverpilot("train", "-m", *QUICK, "schedule.exams=1,2", "out=runs")
    assert seeds_by_design() == {"balanced schedule.exams=1": 1, "balanced schedule.exams=2": 1}


def test_pid_pilots_with_other_gains_have_a_row_each(untrained, hoverpilot):
    shutil.copytree(untrained, "runs/run")
    for gain in (3.5, 2):
        hoverpilot("evaluate", "policy=pid", f"pid.attitude={gain}", *SHORT_EXAM, f"out=runs/{gain}")
    pilots = comparison.load(Path("runs")).others
    assert set(pilots) == {"PID pilot pid.attitude=3.5", "PID pilot pid.attitude=2.0"}


def test_runs_that_begin_from_seeds_of_one_design_are_one_design(untrained, hoverpilot):
    hoverpilot("train", *QUICK, "seed=1", "out=same")
    hoverpilot("train", *QUICK, "reward=smooth", "out=other")
    for seed, first in enumerate((untrained, "same", "other")):
        hoverpilot("train", *QUICK, f"init={first}", f"seed={seed}", f"out=runs/{seed}")
    designs = {name.rpartition("-")[0]: seeds for name, seeds in seeds_by_design().items()}
    assert designs == {"balanced init=balanced": 2, "balanced init=smooth": 1}


def test_scores_do_not_pass_to_other_weights(untrained, trained, hoverpilot):
    shutil.copytree(untrained, "runs/poor")
    shutil.copytree(trained, "runs/good")
    shutil.copy(untrained / "policy.safetensors", "runs/good")
    compared = comparison.load(Path("runs"))
    assert [run.folder.name for design in compared.designs for run in design.runs] == ["poor"]
    assert "good holds other weights" in compared.notes[0]
    hoverpilot("evaluate", "policy=runs/good", "exam=gusts", "seed=77", *SHORT_EXAM)
    assert "twin/trainer/gusts/success_rate" not in mlflow_run(trained)[1].data.metrics
    assert "are not this run's" in hoverpilot("train", "resume=runs/good", "steps=2000000", status=2)


def test_a_resumed_copy_is_a_new_mlflow_run_and_loses_its_stale_export(hoverpilot):
    hoverpilot("train", *QUICK, "out=run")
    hoverpilot("export", "policy=run")
    shutil.copytree("run", "copy")
    hoverpilot("train", "resume=copy", "steps=4096")
    (client, original), (_, copied) = mlflow_run("run"), mlflow_run("copy")
    logged = client.download_artifacts(original.info.run_id, "policy/policy.safetensors")
    assert Path(logged).read_bytes() == Path("run/policy.safetensors").read_bytes()
    history = client.get_metric_history(copied.info.run_id, "reward/total")
    assert sorted(point.step for point in history) == read("copy/curves.json")["reward/total"]["step"]
    assert (Path("run/policy.onnx").exists(), Path("copy/policy.onnx").exists()) == (True, False)


def test_a_run_is_finished_only_once_all_is_logged(hoverpilot, monkeypatch):
    write_json = train.write_json

    def stop_after_the_metrics(path, data):
        write_json(path, data)
        if path.name == "metrics.json":
            raise Terminated

    monkeypatch.setattr(train, "write_json", stop_after_the_metrics)
    hoverpilot("train", *QUICK, "out=run", status=143)
    client, run = mlflow_run("run")
    assert run.info.status == "FINISHED"
    assert {"model", "policy", "metrics.json"} <= {
        file.path for file in client.list_artifacts(run.info.run_id)
    }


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

import shutil
from pathlib import Path

import mlflow
from support import (
    QUICK,
    SHORT_EXAM,
    dead_port,
    mlflow_run,
    read,
    task,
)

from hoverpilot.jobs import train
from hoverpilot.jobs.signals import Terminated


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


def test_a_registered_model_is_examined_and_its_run_gets_the_scores(untrained, hoverpilot):
    run_id = mlflow_run(untrained)[1].info.run_id
    version = mlflow.register_model(f"runs:/{run_id}/model", "hover").version
    for number, policy in enumerate((untrained, f"runs:/{run_id}", f"models:/hover/{version}")):
        hoverpilot("evaluate", f"policy={policy}", "exam=gusts", *SHORT_EXAM, f"out={number}")
        assert read(f"{number}/metrics.json") == read("0/metrics.json")
    assert not list(Path(mlflow.artifacts.download_artifacts(f"runs:/{run_id}/model")).rglob("*.pkl"))
    assert "not a finished training run" in hoverpilot("evaluate", f"policy=runs:/{'0' * 32}", status=2)
    assert "Cannot fetch" in hoverpilot("evaluate", "policy=models:/absent/1", status=2)


def test_an_exam_on_another_aircraft_is_kept_apart(hoverpilot):
    hoverpilot("train", *QUICK, "out=run")
    for number, other in enumerate(("aircraft=foamy", "aircraft.parameters.delay_s=0.1", "seed=1")):
        hoverpilot("evaluate", "policy=run", other, *SHORT_EXAM, f"out={number}")
    for airframe in ("trainer", "foamy"):
        hoverpilot(
            "evaluate",
            "policy=run",
            "simulator=emulator",
            f"simulator.airframe={airframe}",
            *SHORT_EXAM,
            f"out={airframe}",
        )
    logged = mlflow_run("run")[1].data.metrics
    places = {
        "twin/calm": "run",
        "twin/foamy/calm": "0",
        "twin/trainer/calm": "2",
        "emulator/calm": "trainer",
        "emulator/foamy/calm": "foamy",
    }
    for place, folder in places.items():
        assert logged[f"{place}/position_rms_m"] == read(f"{folder}/metrics.json")["position_rms_m"]
    assert sum(key.endswith("calm/position_rms_m") for key in logged) == 6


def test_a_longer_run_logs_its_new_length(hoverpilot):
    hoverpilot("train", *QUICK, "out=run")
    shutil.move("run", "moved")
    hoverpilot("train", "resume=moved", "steps=4096")
    assert mlflow_run("moved")[1].data.tags["now.steps"] == "4096"


def test_runs_of_different_designs_have_different_names_in_mlflow(hoverpilot):
    weights, rates = "reward.terms.spin_penalty.weight=1,2", "algo.params.learning_rate=0.001,0.002"
    hoverpilot("train", "-m", *QUICK, weights, rates, "seed=2000000000", "out=sweep")
    names = [mlflow_run(f"sweep/{job}")[1].info.run_name for job in range(4)]
    assert len(set(names)) == 4
    assert names[0].startswith("spin_penalty.weight=1 algo.params.learning_rate=0.001 precise-ppo-seed2")


def test_mlflow_holds_the_run(trained):
    client, run = mlflow_run(trained)
    assert (run.info.run_name.split(" #")[0], run.info.status) == ("seed0-precise-ppo", "FINISHED")
    assert (run.data.params["seed"], run.data.params["reward.terms.alive_bonus.weight"]) == ("0", "6.0")
    for term in task().reward.terms:
        assert len(client.get_metric_history(run.info.run_id, f"reward/{term}")) > 20
    assert {"termination/altitude_too_low", "exam/success_rate", "twin/calm/success_rate"} <= set(
        run.data.metrics
    )
    assert {"policy", "flight.gif", "curves.png"} <= {
        file.path for file in client.list_artifacts(run.info.run_id)
    }


def test_a_tracking_server_that_is_down_is_an_error_before_training(hoverpilot, monkeypatch):
    with dead_port() as port:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{port}")
        assert f"MLflow store at http://127.0.0.1:{port}" in hoverpilot("train", *QUICK, "out=run", status=1)
    assert not Path("run").exists()


def test_a_store_that_fails_later_costs_nothing(hoverpilot, monkeypatch):
    def fail(*_, **__):
        raise ConnectionError("gone")

    for method in ("log_batch", "log_artifact", "set_terminated"):
        monkeypatch.setattr(f"mlflow.MlflowClient.{method}", fail)
    assert hoverpilot("train", *QUICK, "out=run").count("MLflow failed (gone)") == 1
    assert read("run/metrics.json")["steps"] == 2048

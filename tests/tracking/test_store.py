"""A store that moves keeps its artifacts, and other people's experiments in it are left alone."""

import os
import shutil
import sqlite3
from pathlib import Path

import pytest
from mlflow import MlflowClient
from support import QUICK, copy_store, mlflow_run, running

from hoverpilot.tracking import Tracker

OURS = {"tags": {"command": "train"}, "params": {"reward.name": "balanced"}}
THEIRS = {"tags": {"command": "train"}, "params": {"model": "resnet"}}


@pytest.fixture
def client(untrained, shared, monkeypatch, tmp_path):
    copy_store(shared)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{(tmp_path / 'mlflow.db').as_posix()}")
    return MlflowClient(f"sqlite:///{(tmp_path / 'mlflow.db').as_posix()}")


def run_with_a_file(client, folder, tags, params):
    experiment = client.create_experiment(f"in {folder}", Path(folder).resolve().as_uri())
    run_id = client.create_run(experiment, tags=tags).info.run_id
    for key, value in params.items():
        client.log_param(run_id, key, value)
    client.log_text(run_id, "kept", "file.txt")
    return run_id


def locations(client, run_id):
    info = client.get_run(run_id).info
    return client.get_experiment(info.experiment_id).artifact_location, info.artifact_uri


def test_our_artifacts_follow_a_store_that_has_moved(client, tmp_path):
    run_id = run_with_a_file(client, "old 50%/mlruns", **OURS)
    shutil.move("old 50%/mlruns", "mlruns")
    Tracker("hoverpilot")
    assert locations(client, run_id)[0] == (tmp_path / "mlruns").as_uri()
    assert [file.path for file in client.list_artifacts(run_id)] == ["file.txt"]


@pytest.mark.parametrize(
    ("whose", "change"),
    [
        (THEIRS, lambda: None),
        (THEIRS, lambda: shutil.move("big disk/mlruns", "mlruns")),
        (OURS, lambda: shutil.copytree("big disk/mlruns", "mlruns")),
        (OURS, lambda: shutil.move("big disk", "unplugged")),
    ],
    ids=["theirs", "theirs, moved", "still there", "on a disk that is unplugged"],
)
def test_no_other_experiment_is_touched(whose, change, client):
    run_id = run_with_a_file(client, "big disk/mlruns", **whose)
    before = locations(client, run_id)
    change()
    Tracker("hoverpilot")
    assert locations(client, run_id) == before


def test_a_deleted_experiment_is_named(untrained, hoverpilot):
    client, _ = mlflow_run(untrained)
    client.delete_experiment(client.create_experiment("gone"))
    printed = hoverpilot("train", *QUICK, "experiment=gone", status=1)
    assert "'gone' has been deleted" in printed
    assert "mlflow experiments restore" in printed
    assert "server" not in printed


def test_a_slow_tracking_server_is_waited_for():
    Tracker(None)
    assert int(os.environ["MLFLOW_HTTP_REQUEST_TIMEOUT"]) >= 30


def test_a_store_that_cannot_be_used_says_why(hoverpilot, monkeypatch, untrained, shared):
    copy_store(shared)
    with sqlite3.connect("mlflow.db") as store:
        store.execute("UPDATE alembic_version SET version_num = 'ffffffffffff'")
    store.close()
    for uri, cause in (
        ("sqlite:///mlflow.db", "Another version of MLflow"),
        ("./mlruns", "That is a folder"),
    ):
        monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
        assert cause in hoverpilot("train", *QUICK, status=1)


@pytest.mark.slow
def test_processes_that_start_on_an_empty_store_all_succeed(monkeypatch, tmp_path):
    monkeypatch.delenv("MLFLOW_TRACKING_URI")
    (folder := tmp_path / "50% 가").mkdir()
    monkeypatch.chdir(folder)
    script = "from hoverpilot.tracking import Tracker\nwith Tracker('e').new_run('r', {}): pass"
    with running("-c", script) as first, running("-c", script) as second, running("-c", script) as third:
        assert [process.wait(200) for process in (first, second, third)] == [0, 0, 0]
    store = sqlite3.connect("mlflow.db")
    assert store.execute("SELECT count(*) FROM runs WHERE status = 'FINISHED'").fetchone() == (3,)
    store.close()

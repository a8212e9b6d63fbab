"""MLflow shows what a study's folder holds, in any store, and nothing twice."""

import shutil
import signal
import time
from collections import Counter
from pathlib import Path

import mlflow
import pytest
import yaml
from mlflow import MlflowClient
from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore
from support import QUICK, SHORT_EXAM, mlflow_run, read, write

from hoverpilot import pipeline


@pytest.fixture
def colleagues_store(monkeypatch, tmp_path):
    def switch():
        monkeypatch.setenv("MLFLOW_TRACKING_URI", uri := f"sqlite:///{(tmp_path / 'theirs.db').as_posix()}")
        return uri

    return switch


def runs_in(uri):
    client = MlflowClient(uri)
    return client.search_runs([one.experiment_id for one in client.search_experiments()])


def test_a_colleague_gets_each_run_once_with_its_curves_and_its_model(hoverpilot, colleagues_store):
    study = {
        "designs": {"calm": ["reward=smooth"], "keen": ["reward=aggressive"]},
        "seeds": [0],
        "pilots": ["pid"],
        "collect": None,
        "train": {"simulator": "twin", "overrides": list(QUICK)},
        "evaluate": {"simulator": "emulator", "exams": ["calm", "gusts"], "overrides": list(SHORT_EXAM)},
    }
    write("study.yaml", yaml.safe_dump(study))
    assert pipeline.run(["study.yaml", "--out", "ours"]) == 0
    shutil.copytree("ours", "results")
    Path("results/run.json").unlink()  # which DVC does not track
    pulled = {path: path.read_bytes() for path in Path("results").glob("*/**/*.json")}

    uri = colleagues_store()
    for out in ("first", "second"):
        hoverpilot("compare", "runs=results", f"out={out}")
    runs = runs_in(uri)
    assert Counter(run.data.tags["command"] for run in runs) == {"train": 2, "evaluate": 1, "study": 1}
    assert pulled == {path: path.read_bytes() for path in pulled}
    (keen,) = [run for run in runs if run.data.tags.get("design") == "keen"]
    history, folder = MlflowClient(uri).get_metric_history, Path("results/train/keen/seed0")
    curve = read(folder / "curves.json")["reward/total"]["value"]
    assert [point.value for point in history(keen.info.run_id, "reward/total")] == curve
    exam = read("results/evaluate/keen/seed0/gusts/metrics.json")["score"]
    assert [point.value for point in history(keen.info.run_id, "emulator/gusts/score")] == [exam]
    model = MlflowClient(uri).download_artifacts(keen.info.run_id, "model")
    assert mlflow.pyfunc.load_model(model).get_raw_model().weights
    (parent,) = [run for run in runs if run.data.tags["command"] == "study"]
    assert parent.data.tags["mlflow.note.content"] == Path("ours/report/verdict.md").read_text("utf-8")
    assert len({key for run in runs for key in run.data.params}) < 170
    assert sorted(path.name for path in (folder / "source").rglob("*.*")) == [
        *("aggressive.yaml", "balanced.yaml", "classic.yaml")
    ]

    hoverpilot("train", f"resume={folder}", "steps=4096")
    assert len(runs_in(uri)) == len(runs)
    hoverpilot("compare", "runs=results", "experiment=new")
    assert sum(run.data.tags["command"] == "train" for run in runs_in(uri)) == 4


@pytest.mark.filterwarnings("error::RuntimeWarning")  # it also explains a loss with one seed
def test_the_ranks_follow_a_resume(scoring, hoverpilot):
    scoring(lambda plan: 60 if plan.design == "a" else 50 + 40 * plan.seed)
    hoverpilot("train", "-m", *QUICK, "name=a,b", "out=sweep")
    before = mlflow_run("sweep")[1].data
    hoverpilot("train", "resume=sweep", "seeds=2")
    after = mlflow_run("sweep")[1].data
    assert [(one.tags["rank1"], one.metrics["rank1/score"]) for one in (before, after)] == [
        ("a", 60),
        ("b", 70),
    ]


def test_runs_are_named_by_what_was_swept(hoverpilot):
    hoverpilot("train", "-m", *QUICK, "env/observation=body,classic", "out=sweep")
    names = [mlflow_run(f"sweep/{job}")[1].info.run_name.partition(" #")[0] for job in (0, 1)]
    assert names == [f"env/observation={one} seed0-precise-ppo" for one in ("body", "classic")]


def test_an_odd_key_loses_no_other_parameter(hoverpilot):
    write("mine/odd.py", "def term(step, **any):\n    return step.state.tilt")
    term = "{function: odd.term, weight: 1, params: {'a (b)': 1, '/..': 2}}"
    write("mine/reward/odd.yaml", f"defaults: [balanced, _self_]\nterms: {{odd: {term}}}")
    assert "MLflow failed" not in hoverpilot("train", "-cd", "mine", "reward=odd", *QUICK, "out=run")
    logged = mlflow_run("run")[1].data.params
    assert (logged["reward.terms.odd.params.a _b_"], logged["algo.envs"]) == ("1", "16")


@pytest.mark.parametrize("write_to_stop", ["create_run", "_log_params", "_log_metrics"])
def test_ctrl_c_during_a_write_lets_it_end_and_leaves_no_run_running(write_to_stop, hoverpilot, monkeypatch):
    work, ended = getattr(SqlAlchemyStore, write_to_stop), []

    def stop_midway(*given, **named):
        monkeypatch.setattr(SqlAlchemyStore, write_to_stop, work)
        signal.raise_signal(signal.SIGINT)
        time.sleep(0.1)
        ended.append(work(*given, **named))
        return ended[0]

    monkeypatch.setattr(SqlAlchemyStore, write_to_stop, stop_midway)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    hoverpilot("train", *QUICK, "out=run", status=130)
    signal.signal(signal.SIGINT, before)
    assert (len(ended), mlflow_run("run")[1].info.status) == (1, "KILLED")

import re
import shutil
import socket
import subprocess
import sys
import urllib.request
from pathlib import Path

import psutil
import pytest
from mlflow import MlflowClient
from support import QUICK, copy_store, wait_for

SWEEP = ("-m", "reward=balanced,smooth", *QUICK, "out=sweep")


@pytest.fixture
def server(monkeypatch, untrained, shared):
    copy_store(shared)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{port}")
    monkeypatch.setenv("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "false")
    options = ["--backend-store-uri", "sqlite:///mlflow.db", "--workers", "1", "--port", str(port)]
    process = subprocess.Popen([sys.executable, "-m", "mlflow", "server", *options])

    def answers():
        try:
            return urllib.request.urlopen(f"http://127.0.0.1:{port}/health", timeout=5).close() is None
        except OSError:
            return False

    try:
        wait_for(answers, process)
        yield
    finally:
        for one in [*psutil.Process(process.pid).children(recursive=True), process]:
            one.kill()
        process.wait()


@pytest.mark.slow
def test_a_sweeps_links_open_its_report_its_charts_and_each_jobs_curves(server, hoverpilot, browser):
    printed = hoverpilot("train", *SWEEP, "experiment=links")
    browser.set_default_timeout(120_000)
    browser.set_viewport_size({"width": 1600, "height": 3000})  # MLflow draws only the charts in view
    browser.goto(re.findall(r"The report: (\S+)", printed)[-1])
    browser.frame_locator("iframe").get_by_text("Reward designs compared").last.wait_for()
    browser.goto(re.findall(r"The charts: (\S+)", printed)[-1])
    browser.get_by_text("measure/horizontal_error_m").first.wait_for(state="attached")
    assert browser.get_by_text("Reward terms, in each").count()
    assert browser.get_by_text("smooth-ppo #").count()
    browser.goto(re.findall(r"Its curves: (\S+)", printed)[-1])
    browser.get_by_text("(reward/alive_bonus)").first.wait_for(state="attached")


@pytest.mark.slow
def test_a_server_gets_the_runs_or_says_why_their_files_stay_here(server, untrained, hoverpilot):
    shutil.copytree(untrained, "runs/one")
    Path("runs/one/run.json").write_text('{"mlflow_run_id": "from-another-store"}', "utf-8")
    assert "this computer's disk" not in hoverpilot("compare", "runs=runs", "experiment=served")
    client = MlflowClient()
    (run,) = client.search_runs(
        [client.get_experiment_by_name("served").experiment_id], "tags.command = 'train'"
    )
    assert run.info.artifact_uri.startswith("mlflow-artifacts:")
    assert "model" in [file.path for file in client.list_artifacts(run.info.run_id)]
    assert "this computer's disk" in hoverpilot("compare", "runs=runs")  # made before there was a server

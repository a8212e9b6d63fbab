"""More seeds and new exams for a sweep, and where its MLflow links lead."""

import csv
import re
import socket
import subprocess
import sys
import urllib.request
from pathlib import Path

import psutil
import pytest
from support import QUICK, SHORT_EXAM, copy_store, wait_for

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
def test_a_sweeps_links_open_its_report_and_its_reward_terms(server, hoverpilot, browser):
    printed = hoverpilot("train", *SWEEP, "experiment=links")
    browser.set_default_timeout(120_000)
    browser.goto(re.findall(r"The report: (\S+)", printed)[-1])
    browser.frame_locator("iframe").get_by_text("Reward designs compared").last.wait_for()
    browser.goto(re.findall(r"Reward terms: (\S+)", printed)[-1])
    browser.get_by_text("reward/alive_bonus").first.wait_for(state="attached")
    assert browser.get_by_text("smooth (mean, sweep)").count()

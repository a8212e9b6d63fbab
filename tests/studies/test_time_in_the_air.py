"""No flight in RealFlight is lost or flown twice. Here, RealFlight is the emulator on a port of its own."""

import hashlib
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from unittest.mock import Mock

import pytest
import yaml
from support import (
    QUICK,
    SHORT_EXAM,
    as_in_a_terminal,
    dvc,
    dvc_environment,
    over_link,
    posix_only,
    project,
    read,
    write,
)

from hoverpilot import factory, pipeline
from hoverpilot.config.sources import CONF
from hoverpilot.flight.logs import FlightWriter, load_flights


@pytest.fixture
def server():
    with factory.make_emulator(["simulator.clock=lockstep"]) as emulator:
        yield emulator


def study_on(server, **changes):
    link = [f"simulator.port={server.port}"]
    return {
        "designs": {"a": []},
        "seeds": [0],
        "pilots": ["pid"],
        "collect": None,
        "train": {"simulator": "twin", "overrides": list(QUICK)},
        "evaluate": {"simulator": "realflight", "overrides": [*link, *SHORT_EXAM, "episodes=3"]},
    } | changes


def run(study, out="results", stages=(None,), status=0):
    write("study.yaml", yaml.safe_dump(study))
    for stage in stages:
        found = pipeline.run(["study.yaml", "--out", out, *(["--stage", stage] if stage else [])])
    assert found == status


def flown(top="."):
    """The content of each flight from RealFlight, wherever it is kept."""
    paths = [path for path in Path(top).rglob("*.parquet") if "train" not in path.parts]
    return Counter(hashlib.sha256(path.read_bytes()).hexdigest() for path in paths)


@pytest.fixture
def stop_after_a_flight(monkeypatch):
    write_flight = FlightWriter.write

    def write_and_stop(writer, flight, **options):
        write_flight(writer, flight, **options)
        if "train" not in writer.folder.parts:
            monkeypatch.setattr(FlightWriter, "write", write_flight)
            raise KeyboardInterrupt

    monkeypatch.setattr(FlightWriter, "write", write_and_stop)


@pytest.mark.parametrize("stages", [[None], ["plan", "train/a", "evaluate/a"]], ids=["plain", "dvc"])
def test_a_stopped_exam_keeps_its_episodes_and_flies_the_rest(stages, server, stop_after_a_flight):
    study = study_on(server, pilots=[])
    run(study, stages=stages, status=130)
    before = flown()
    run(study, stages=stages)
    assert before < flown() == flown("results/evaluate/a/seed0")
    assert flown().total() == read("results/evaluate/a/seed0/metrics.json")["episodes"] == 3


def test_a_stopped_recording_keeps_its_flights_and_flies_the_rest(server, stop_after_a_flight):
    collect = {
        "simulator": "realflight",
        "overrides": [f"simulator.port={server.port}", "seconds=3", "env.episode_s=1"],
    }
    run(study_on(server, collect=collect), stages=["plan", "collect"], status=130)
    before = flown()
    shutil.rmtree("results/collect", ignore_errors=True)  # as `dvc exp run` does to what it has not cached
    run(study_on(server, collect=collect), stages=["collect"])
    assert before < flown("results/collect")
    assert sum(flight.duration_s for flight in load_flights("results/collect")) == pytest.approx(3, abs=0.1)


def test_a_new_seed_pilot_host_or_folder_name_flies_only_what_is_new(server, capsys):
    run(study_on(server))
    first, record = flown(), read("results/train/a/seed0/run.json")
    Path("results").rename("renamed")
    with factory.make_emulator(["simulator.clock=lockstep"]) as other:
        run(study_on(other, seeds=[0, 1], pilots=["generalist", "pid"]), out="renamed")
    assert first < flown()
    assert (first.total(), flown().total()) == (6, 12)
    assert read("renamed/train/a/seed0/run.json") == record
    assert "| PID pilot | " in Path("renamed/report/verdict.md").read_text("utf-8")


def test_an_edit_sets_flights_aside_and_undoing_it_brings_them_back(server):
    stages, examined = ["plan", "train/a", "evaluate/a"], Path("results/evaluate/a/seed0")
    run(study_on(server), stages=stages)
    first = flown(examined)
    run(study_on(server, designs={"a": ["reward=smooth"]}), stages=stages)
    assert (
        read(examined / "exam.json")["policy_sha256"]
        == read("results/train/a/seed0/run.json")["policy_sha256"]
    )
    assert flown().total() == 6
    run(study_on(server), stages=stages)
    assert (flown(examined), flown().total()) == (first, 6)


def test_deleting_a_jobs_folder_flies_it_again_and_examines_the_new_policy(server):
    link = [f"simulator.port={server.port}", "steps=200", "algo.params.n_steps=50", *SHORT_EXAM]
    study = study_on(server, pilots=[], train={"simulator": "realflight", "overrides": link})
    stages, weights = ["plan", "train/a", "evaluate/a"], []
    for _ in range(2):
        shutil.rmtree("results/train/a/seed0", ignore_errors=True)
        run(study, stages=stages)
        weights.append(read("results/train/a/seed0/run.json")["policy_sha256"])
        assert read("results/evaluate/a/seed0/exam.json")["policy_sha256"] == weights[-1]
    assert weights[0] != weights[1]


def git(*words):
    subprocess.run(["git", *words], check=True, capture_output=True, env=dvc_environment())


def stop_in_the_air():
    """Ctrl-C for `dvc repro`, once it has saved one more flight. It may have nothing to fly."""
    before = flown("results").total()
    command = [sys.executable, "-m", "dvc", "repro"]
    with subprocess.Popen(command, env=dvc_environment(), preexec_fn=as_in_a_terminal) as process:
        while process.poll() is None and len(list(Path("results").glob("unfinished/**/*.parquet"))) == 0:
            time.sleep(0.005)
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGINT)
    return flown("results").total() > before


@pytest.mark.slow
@posix_only("it sends Ctrl-C to a process group")
@pytest.mark.parametrize("order", [0, 1])
def test_two_people_share_a_study_and_no_flight_is_lost_or_flown_twice(order, server, tmp_path, monkeypatch):
    def turn_of(person):
        monkeypatch.chdir(tmp_path / person)
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path / person / 'mlflow.db'}")

    study = study_on(server)
    study["evaluate"]["overrides"].append("exam.duration_s=2")
    Path("first").mkdir()
    turn_of("first")
    project(study)
    dvc("remote", "add", "-d", "shared", str(tmp_path / "remote"))
    git("commit", "-am", "Add a remote")
    git("clone", "--bare", ".", "../origin")
    git("clone", "../origin", "../second")
    git("remote", "add", "origin", "../origin")

    rng, ever, jobs, stops = random.Random(order), Counter(), set(), 0
    edits = ["seed", "pilot", "design", "design", "fly again"]  # the second undoes the first
    for turn, edit in enumerate(["nothing", *rng.sample(edits, len(edits))]):
        turn_of(("first", "second")[turn % 2 if turn < 2 else rng.randrange(2)])
        if turn:
            git("pull", "origin", "HEAD")
            dvc("pull")
            assert flown("results") == ever
        if edit == "seed":
            study["seeds"] = [0, 1]
        elif edit == "pilot":
            study["pilots"] = ["generalist", "pid"]
        elif edit == "design":
            study["designs"] = {"a": [] if study["designs"]["a"] else ["reward=smooth"]}
        elif edit == "fly again":
            ever -= flown("results/pilots/pid")
            shutil.rmtree("results/pilots/pid")
        write("pipelines/study.yaml", yaml.safe_dump(study))
        jobs |= {*study["pilots"], *((str(study["designs"]), seed) for seed in study["seeds"])}
        if rng.random() < 0.6:
            stops += stop_in_the_air()
            ever |= flown("results")
        dvc("repro")
        assert ever <= flown("results")
        ever = flown("results")
        assert ever.total() == 3 * len(jobs)
        git("add", "-A")
        git("commit", "--allow-empty", "-m", edit)
        git("push", "origin", "HEAD")
        dvc("push")
    assert stops


def test_a_setting_that_an_exam_ignores_and_a_new_name_fly_nothing_again(server):
    run(study_on(server))
    first = flown()
    write(
        "conf/env/boundary/cylinder.yaml",
        (CONF / "env/boundary/cylinder.yaml").read_text("utf-8").replace("limit_m: 6", "limit_m: 6.0001"),
    )
    run(study_on(server), stages=["plan", "pilots"])
    shutil.rmtree("conf")
    write("results/realflight/notes.txt", "mine")
    run(study_on(server, designs={"renamed": []}))
    assert flown() == first
    assert Path("results/realflight/notes.txt").is_file()


def test_a_sweep_goes_on_with_a_run_that_was_being_extended_by_itself(server, hoverpilot, monkeypatch):
    link = [*over_link(server), "steps=200", "algo.params.n_steps=50", *SHORT_EXAM]
    hoverpilot("train", "-m", *link, "out=sweep")
    with monkeypatch.context() as patch:
        patch.setattr("hoverpilot.jobs.train._take_exams", Mock(side_effect=KeyboardInterrupt))
        hoverpilot("train", "resume=sweep/0", "steps=400", status=130)
    trained = flown("sweep/0/training_flights")
    hoverpilot("train", "resume=sweep")
    assert (read("sweep/0/metrics.json")["steps"], flown("sweep/0/training_flights")) == (400, trained)
    assert flown("sweep/0/earlier").total() == 2  # the exam of its first policy
    run(study_on(server), out="sweep", status=2)

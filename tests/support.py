"""Builders that the tests share."""

import contextlib
import csv
import functools
import gzip
import json
import os
import re
import shlex
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from dataclasses import fields, replace
from pathlib import Path

import dulwich.porcelain
import numpy as np
import pytest
import yaml

from hoverpilot import config, factory
from hoverpilot.common.files import write_yaml
from hoverpilot.common.validation import plain
from hoverpilot.envs.realflight import RealFlightEnv
from hoverpilot.flight import FlightState, Target, frames
from hoverpilot.flight.flight import Flight
from hoverpilot.link import FlightAxisState, RFLinkClient
from hoverpilot.pilots.pid import PidPilot
from hoverpilot.task import Step

ROOT = Path(__file__).resolve().parents[1]
CAPTURES = Path(os.environ.get("HOVERPILOT_CAPTURES") or ROOT.parent / "shared" / "captures")
SHORT_EXAM = ("exam.duration_s=0.5", "exam.window_s=0.5", "episodes=2")
SLOW_MOTOR = {"motor_lag_s": 0.28, "aileron_trim": 0.3, "pitch_authority": 7, "yaw_authority": 6}
QUICK = (
    "steps=2048",
    "algo.envs=16",
    "algo.action_repeat=4",
    "algo.params.batch_size=64",
    "schedule.exams=1",
    "scorecard=none",
    *SHORT_EXAM,
)


@functools.cache
def task(*overrides):
    return config.load_task(overrides)


@functools.cache
def plan(command, *overrides):
    return config.load_plan(command, overrides)


def pid(*overrides):
    return PidPilot(task(*overrides).aircraft.parameters, plan("train").pid)


def aircraft_file(**changes):
    """The trainer with other parameters, saved in the working folder."""
    aircraft, path = task().aircraft, Path("aircraft.yaml").resolve()
    write_yaml(path, plain(replace(aircraft, parameters=replace(aircraft.parameters, **changes))))
    return path


def read(path):
    return json.loads(Path(path).read_bytes())


def state(north=0.0, east=0.0, altitude=2.0, tilt_deg=0.0, heading=0.0, velocity=(0, 0, 0), rates=(0, 0, 0)):
    tilt = frames.from_rotation_vector(np.array([[0, np.radians(tilt_deg), 0]]))
    return FlightState(
        np.zeros(1),
        np.array([[north, east, -altitude]], float),
        np.array([velocity], float),
        frames.multiply(frames.nose_up(np.array([heading])), tilt),
        np.array([rates], float),
        np.array([altitude], float),
        np.zeros(1, bool),
    )


def step(**where):
    return Step.start(state(**where), (0, 0, 2))


def flight(north, *, altitude=2.0, spin=0.0, actions=None, reason="time_limit"):
    """At 50 Hz, through each of `north`."""
    north = np.asarray(north, float)
    states = state(altitude=altitude, rates=(spin, 0, 0))[[0] * len(north)]
    states.position[:, 0], states.time_s[:] = north, np.arange(len(north)) / 50
    actions = np.zeros((len(north), 4)) if actions is None else actions
    return Flight(states, actions, Target(0, 0, 2), (0, 0), 50, reason, reason != "time_limit")


def wire(time_s=1.0, altitude=2.0, **changes):
    """Nose-up, belly north and barely climbing, in RealFlight's own terms."""
    blank = FlightAxisState(
        **{
            f.name: {float: 0.0, bool: False, str: "CAS-FLYING"}.get(f.type, (0.5,) * 12)
            for f in fields(FlightAxisState)
        }
    )
    hovering = {
        "m_currentPhysicsTime_SEC": time_s,
        "m_currentPhysicsSpeedMultiplier": 1.0,
        "m_altitudeAGL_MTR": altitude,
        "m_altitudeASL_MTR": 100 + altitude,
        "m_velocityWorldW_MPS": -0.001,
        "m_inclination_DEG": 90.0,
        "m_orientationQuaternion_X": 0.5**0.5,
        "m_orientationQuaternion_W": 0.5**0.5,
    }
    return replace(blank, **(hovering | changes))


def capture(name):
    if not CAPTURES.is_dir():
        pytest.skip("other people's captures are not in this project; HOVERPILOT_CAPTURES names their folder")
    return (CAPTURES / name).read_bytes()


@functools.cache
def captured_log(name):
    truth = {"True": 1, "False": 0}
    rows = csv.DictReader(gzip.decompress(capture(name)).decode().splitlines())
    return [
        wire(
            **{
                tag.replace("-", "_"): float(truth.get(text, text))
                for tag, text in row.items()
                if tag.startswith("m-")
            }
        )
        for row in rows
    ]


@contextlib.contextmanager
def emulated(*quirks, env=(), simulator=(), timeout_s=2.0):
    """The RealFlight env, the lockstep emulator behind it, and the emulator's own record."""
    events = []
    overrides = ["simulator.clock=lockstep", *simulator, *(f"simulator.quirks.{quirk}" for quirk in quirks)]
    with factory.make_emulator(overrides, on_event=lambda *event: events.append(event)) as server:
        hover = RealFlightEnv(task(*env), lambda: RFLinkClient(server.host, server.port, timeout_s))
        with contextlib.closing(hover):
            yield hover, server.emulator, events


@contextlib.contextmanager
def answering(reply):
    """The port of a loopback server that sends `reply` to every request."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(0.02)
        stop = threading.Event()

        def serve():
            while not stop.is_set():
                with contextlib.suppress(OSError), listener.accept()[0] as connection:
                    connection.settimeout(1)  # a browser opens spare connections, and sends nothing
                    connection.recv(65536)
                    connection.sendall(reply)

        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield listener.getsockname()[1]
        finally:
            stop.set()
            thread.join()


@contextlib.contextmanager
def dead_port():
    """A loopback port that is ours, and where nothing listens."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield bound.getsockname()[1]


def over_link(server):
    return "simulator=realflight", f"simulator.host={server.host}", f"simulator.port={server.port}"


@contextlib.contextmanager
def running(*arguments, **options):
    process = subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )
    try:
        yield process
    finally:
        process.kill()
        process.wait()
        process.stdout.close()


def as_in_a_terminal():
    """Its own process group, which heeds Ctrl-C even if the tests were started in the background."""
    os.setsid()
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def wait_for(condition, process):
    deadline = time.monotonic() + 200
    while not condition():
        assert process.poll() is None, process.communicate()[0]
        assert time.monotonic() < deadline
        time.sleep(0.02)


def mlflow_run(folder):
    from mlflow import MlflowClient

    client = MlflowClient(os.environ["MLFLOW_TRACKING_URI"])
    return client, client.get_run(read(Path(folder) / "run.json")["mlflow_run_id"])


def posix_only(reason):
    return pytest.mark.skipif(os.name == "nt", reason=reason)


sends_signals = posix_only("on Windows, one process cannot send another a signal that it may handle")


def held(step, seconds: float):
    """A term, as a user might write one."""
    return step.state.tilt * seconds


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text, "utf-8")


def copy_store(folder):
    """Into the working folder, while other tests may be writing to it."""
    source, copy = sqlite3.connect(folder / "mlflow.db"), sqlite3.connect("mlflow.db")
    source.backup(copy)
    source.close()
    copy.close()


def project(study):
    """A clone, in which Python still imports the installed package."""
    for name in ("src", "conf", "pipelines"):
        shutil.copytree(ROOT / name, name)
    Path(".dvc").mkdir()
    for name in ("dvc.yaml", ".dvcignore", ".gitignore", ".dvc/config", ".dvc/.gitignore"):
        shutil.copy(ROOT / name, name)
    write("pipelines/study.yaml", yaml.safe_dump(study))
    dulwich.porcelain.init(".").close()  # DVC's own git, as Windows may have no other
    commit()


def commit():
    with dulwich.porcelain.open_repo_closing(".") as repo:
        dulwich.porcelain.add(repo)
        dulwich.porcelain.commit(repo, b"Begin", author=b"test <>", committer=b"test <>")


def dvc_environment():
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    author = {f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
    return os.environ | author | {"PATH": path, "DVC_SITE_CACHE_DIR": str(Path(".dvc/tmp").resolve())}


def dvc(*arguments, status=0):
    done = subprocess.run(
        [sys.executable, "-m", "dvc", *arguments],
        env=dvc_environment(),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def pasted(command):
    """The words that this system's shell makes of a printed command."""
    if os.name == "nt":
        return [word.strip('"') for word in shlex.split(command, posix=False)]
    return shlex.split(command)


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def follow(page, hoverpilot):
    """Save each file that the page shows, and run each command, with training cut short."""
    for language, text in blocks(page):
        if language == "sh":
            _, command, *arguments = shlex.split(text)
            quick = [key for key in QUICK if "algo." not in key]
            hoverpilot(
                command,
                *arguments,
                *{"train": quick, "ablate": [*quick, "seeds=1", "levels=[2]"]}.get(command, []),
            )
        else:
            path = Path(text.splitlines()[0].removeprefix("# "))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")


def assert_reads_well(browser, report):
    """On a phone and on a desktop: no sideways scroll, no tiny text in a plot, and no split header."""
    for width in (390, 1200):
        browser.set_viewport_size({"width": width, "height": 800})
        browser.goto(Path(report).resolve().as_uri())
        assert browser.evaluate("document.documentElement.scrollWidth") <= width
        sizes = browser.locator("svg text:visible").evaluate_all(
            """texts => texts.map(text => {
                const scale = text.getScreenCTM();
                return parseFloat(getComputedStyle(text).fontSize) * Math.hypot(scale.a, scale.b);
            })"""
        )
        assert min(sizes) >= 9
        heights = browser.locator("thead th:visible").evaluate_all("all => all.map(one => one.offsetHeight)")
        assert max(heights) < 110

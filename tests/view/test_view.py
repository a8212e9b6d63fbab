import contextlib
import re
import urllib.request
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from support import flight, plan, running, sends_signals, step, task
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from hoverpilot.flight.logs import load_flights
from hoverpilot.jobs import fly
from hoverpilot.task import Term
from hoverpilot.view import dragging, messages, replay
from hoverpilot.view.radio import BrowserRadio
from hoverpilot.view.scene import Scene
from hoverpilot.view.steering import Steering


def test_the_scene_shows_the_surfaces_the_target_and_the_terms_as_text():
    scene = Scene(replace(task().reward, name="<i>mine"), 0)
    try:
        scene.show(replace(step(north=1, altitude=3), action=np.array([[1, 0.5, 0.6, 0]])), "")
        assert scene.airplane.body.position == pytest.approx([1, 0, -3])
        assert scene.target.position == pytest.approx([0, 0, -2])
        turned = {
            name: np.degrees(2 * np.arcsin(hinge.wxyz[2])) for name, hinge in scene.airplane.hinges.items()
        }
        assert turned == pytest.approx(
            {"right aileron": -40, "left aileron": 40, "elevator": 20, "rudder": 0}
        )
        assert re.search(r"&lt;i&gt;mine.*position.*-1\.40", scene.panel.content)
    finally:
        scene.server.stop()


def test_a_drag_eases_the_target_over_and_the_twin_keeps_real_time(monkeypatch, tmp_path):
    class Dragged:
        url, radio, shown = "", None, []

        def show(self, frame, is_coached):
            self.shown.append(frame)

        def user_target(self, flight):
            return messages.UserTarget(np.array([50.0, 0, 2]), -90)

    step_times = []

    def opened(*settings):
        step_times.append(settings[-1])
        return contextlib.nullcontext(Dragged())

    monkeypatch.setattr("hoverpilot.jobs.piloted.LiveView", opened)
    asked = plan("fly", "policy=pid", "simulator=twin", "view=true", "seconds=1")
    fly.fly(replace(asked, out=tmp_path), fly.Log())
    (flown,) = load_flights(tmp_path)
    assert 0.2 < flown.targets[-1, 0] < 0.8
    assert np.diff(flown.targets[:, 0]).max() < dragging.DRAG_M_S / 50
    assert np.degrees(flown.motion[-1, 6]) == pytest.approx(-90)
    assert len(Dragged.shown) == len(flown)
    with plan("fly", "simulator=emulator", "view=true", "simulator.speed=0.5").open_view(asked.reward, 0):
        assert step_times == [0.02, 0.04]


@sends_signals
def test_it_serves_on_loopback_and_a_frozen_view_does_not_hold_the_flight():
    arguments = ("policy=pid", "simulator=twin", "view=true", "view_port=0", "seconds=3", "out=out")
    with running("-m", "hoverpilot.fly", *arguments) as process:
        url = next(line for line in process.stdout if "The view is at" in line).split()[-1]
        assert b"<html" in urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url).read()
        listening = [
            (child, one.laddr.ip)
            for child in psutil.Process(process.pid).children()
            for one in child.net_connections()
            if one.status == psutil.CONN_LISTEN
        ]
        assert [address for _, address in listening] == ["127.0.0.1"]
        listening[0][0].suspend()
        assert process.wait(60) == 0
    assert load_flights("out")[0].duration_s == pytest.approx(3)
    assert not listening[0][0].is_running()


def test_a_replay_numbers_episodes_as_the_exam_does_and_says_who_flies(trained):
    files = sorted((trained / "failures/recovery").iterdir())
    (flight,) = load_flights(files[1])
    failed = pd.read_csv(trained / "episodes.csv").query("exam == 'recovery' and not succeeded")
    assert next(iter(replay.named([flight]))).startswith(f"{failed.episode.iloc[1]}: recovery")
    earned = np.full(len(flight), 2.0)
    assert replay.caption(flight, 5, earned) == "At 0.1 s, return 10, the exam holds the sticks"
    assert "the pilot flies, ended by" in replay.caption(flight, len(flight) - 1, earned)
    assert len(replay.named(every := load_flights(trained))) == len(every)
    assert plan("replay", f"flights={files[1]}").reward.terms == plan("train").reward.terms


def test_only_the_views_own_page_has_the_sticks(monkeypatch):
    with contextlib.closing(BrowserRadio((0, 0, 0, 0))) as radio:
        radio.let_in("http://127.0.0.1:8080")
        address = f"ws://127.0.0.1:{radio.port}"
        for origin in (None, "null", "http://127.0.0.1:8081"):
            with pytest.raises(InvalidStatus, match="403"):
                connect(address, origin=origin, proxy=None)
        with connect(address, origin="http://127.0.0.1:8080", proxy=None) as page:
            page.send('{"seconds": 1, "sticks": [0.5, 0, 1, 0]}')
            page.send('{"seconds": 1, "sticks": [9, 0, 1, 0]}')
            with pytest.raises(ConnectionClosed):
                page.recv()
        monkeypatch.setattr("hoverpilot.view.radio.SILENT_S", 0)
        assert (radio().sticks, radio.is_away) == ((0.5, 0, 1, 0), True)


def test_a_routine_that_has_ended_can_be_restarted():
    scene = Scene(task().reward, 0)
    try:
        steering = Steering(scene, task().env.boundary, False)
        frame = messages.Frame(1, step(), 60, None, is_held=False, has_routine=True)
        assert (steering.update(frame), steering._button.disabled) == (None, False)
        steering._restart()
        assert steering.update(frame).goal == pytest.approx([0, 0, 2])
        assert steering.update(replace(frame, is_held=True)) is None
    finally:
        scene.server.stop()


def test_a_replay_shows_a_broken_terms_error_beside_the_picture():
    broken = replace(task().reward, terms={"mine": Term(1, "support.held", params={"seconds": None})})
    scene = Scene(broken, 0)
    try:
        replay._Player(scene, [replace(flight([0] * 5), number=0, folder=Path())], broken).show()
        assert re.search(r"At 0\.0 s</b>.*reward\.terms\.mine: .*TypeError", scene.panel.content)
    finally:
        scene.server.stop()

"""The live view and `replay`, as a user meets them."""

import contextlib
import functools
import os
import signal
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import psutil
import pytest
from playwright.sync_api import expect
from support import flight, running, sends_signals, task, wait_for

from hoverpilot.flight.logs import FlightWriter

expect.set_options(timeout=60_000)


@contextlib.contextmanager
def opened(browser, command, *arguments):
    with running("-m", f"hoverpilot.{command}", *arguments, "view_port=0") as process:
        browser.set_viewport_size({"width": 800, "height": 750})
        browser.set_default_timeout(60_000)
        browser.goto(next(line for line in process.stdout if "The view is at" in line).split()[-1])
        yield lambda text: expect(browser.locator("body")).to_contain_text(text)
        if folder := os.environ.get("HOVERPILOT_SCREENSHOTS"):
            browser.screenshot(path=Path(folder, f"{command}.png"))


@pytest.mark.slow
def test_the_user_takes_the_target_within_limits_and_gives_it_back(browser):
    with opened(browser, "fly", "simulator=twin", "view=true", "routine=square") as shows:
        shows("The routine has the target. Drag the arrows")
        roll = browser.locator("input[inputmode]").first
        roll.fill("-1800")
        roll.press("Enter")
        shows("You have the target")
        shows("asked -240°/s")
        browser.get_by_role("button", name="Restart the routine").click()
        shows("The routine has the target")
        shows("asked 0°/s")


@pytest.mark.slow
def test_the_view_opens_with_the_east_arrow_on_the_right(browser):
    real_time = ("simulator=emulator", "simulator.clock=realtime")
    with opened(browser, "fly", "policy=pid", *real_time, "view=true") as shows:
        shows("Error 0.00 m, height 2.00 m")
        box = browser.locator("canvas").first.bounding_box()
        x, y = box["width"] / 2 + 157, box["height"] / 2 - 15
        browser.mouse.move(x, y, steps=2)
        browser.mouse.down()
        browser.mouse.move(x + 40, y, steps=3)
        browser.mouse.up()
        shows("You have the target")


@pytest.mark.slow
def test_a_crash_is_named(browser):
    with opened(browser, "fly", "simulator=emulator", "view=true", "simulator.quirks.battery_s=2") as shows:
        shows("The last ended by altitude_too_low")


def test_replay_stops_on_a_crash_and_scores_it_in_its_own_boundary(browser):
    sticks = np.tile([0, 0, 0.65, 0], (51, 1))
    crash = flight(np.linspace(0, 3.1, 51), actions=sticks, reason="out_of_bounds_radius")
    tight = asdict(replace(task().env.boundary, limit_m=3))
    FlightWriter(Path("flights")).write(replace(crash, exam="tight", boundary=tight))
    with opened(browser, "replay", "flights=flights") as shows:
        shows("At 1.0 s, ended by out_of_bounds_radius")
        for row in ("throttle0.65", "terminal-100.00", "boundary_proximity-0.50"):
            shows(row)
        expect(browser.locator("input[value*='1: tight, 1 s']").first).to_be_attached()
        expect(browser.get_by_role("checkbox").first).not_to_be_checked()


@sends_signals
def test_ctrl_c_as_the_view_starts_is_quiet():
    arguments = ("simulator=twin", "view=true", "view_port=0", "out=out")
    heed = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    with running("-m", "hoverpilot.fly", *arguments, start_new_session=True, preexec_fn=heed) as process:
        wait_for(lambda: len(psutil.Process(process.pid).children()) > 1, process)
        wait_for(
            lambda: max(one.cpu_times().user for one in psutil.Process(process.pid).children()) > 0.1, process
        )
        os.killpg(process.pid, signal.SIGINT)
        printed = process.communicate(timeout=60)[0]
    assert "Traceback" not in printed
    assert "Recorded in" not in printed

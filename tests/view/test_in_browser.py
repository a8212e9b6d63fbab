"""The live view and `replay`, as a user meets them."""

import contextlib
import functools
import os
import signal
import time
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import psutil
import pytest
from playwright.sync_api import expect
from support import flight, read, running, sends_signals, task, wait_for

from hoverpilot.flight.logs import FlightWriter, load_flights

expect.set_options(timeout=60_000)
# With no graphics card, drawing the scene at full rate takes every core from the other tests.
FEW_FRAMES = "window.requestAnimationFrame = draw => setTimeout(() => draw(performance.now()), 250)"


@contextlib.contextmanager
def opened(browser, command, *arguments):
    with running("-m", f"hoverpilot.{command}", *arguments, "view_port=0") as process:
        browser.set_viewport_size({"width": 800, "height": 750})
        browser.set_default_timeout(60_000)
        browser.goto(next(line for line in process.stdout if "The view is at" in line).split()[-1])
        yield lambda text: expect(browser.locator("body")).to_contain_text(text)
        if folder := os.environ.get("HOVERPILOT_SCREENSHOTS"):
            browser.screenshot(path=Path(folder, f"{command}.png"))
        process.terminate()  # so that it writes the rest of its flight
        process.communicate(timeout=60)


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
        expect(browser.get_by_role("button", name="Restart the routine")).to_be_enabled()


@pytest.mark.slow
def test_the_view_opens_with_the_east_arrow_on_the_right(browser):
    real_time = ("simulator=emulator", "simulator.clock=realtime")
    with opened(browser, "fly", "policy=pid", *real_time, "view=true") as shows:
        shows("Horizontal error 0.00 m, height 2.00 m")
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
        shows("ended by out_of_bounds_radius")
        for row in ("throttle0.65", "terminal-100.00", "boundary_proximity-0.50"):
            shows(row)
        expect(browser.locator("input[value*='0: tight, 1 s']").first).to_be_attached()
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


@sends_signals
def test_ctrl_c_during_the_imports_is_quiet():
    heed = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with running("-m", "hoverpilot.fly", "simulator=twin", preexec_fn=heed) as process:
        wait_for(lambda: psutil.Process(process.pid).cpu_times().user > 0.3, process)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[0]


BY_HAND = ("policy=coach", "simulator=emulator", "view=true", "out=out")


def yours(browser, stick):
    """The cell that has the person's own stick, as it came over the Link."""
    return browser.locator(f"tr:has(td:text-is('{stick}')) td").nth(2)


@sends_signals
def test_a_person_flies_by_keyboard_is_saved_and_walks_away(browser):
    browser.add_init_script(FEW_FRAMES)
    with opened(browser, "fly", *BY_HAND) as shows:
        shows("You have it")
        browser.keyboard.down("ArrowRight")
        expect(yours(browser, "aileron")).to_have_text("1.00")
        browser.keyboard.up("ArrowRight")
        shows("You have it")
        browser.keyboard.down("d")
        shows("Centre your rudder to take it")
        browser.keyboard.up("d")
        shows("You have it")
        browser.evaluate("document.hasFocus = () => false")
        shows("The coach has it")
        browser.wait_for_timeout(4000)
        expect(browser.get_by_role("status")).to_have_text("The coach has it")
    (flight,) = load_flights("out")
    flown_by = np.array(flight.flown_by)
    assert flight.actions[flown_by == "person", 0].max() == 1
    assert flown_by[-1] == "coach"
    assert not flight.terminated


@pytest.mark.slow
def test_a_person_takes_an_exam_by_hand_and_it_waits_for_them(browser):
    person = ("policy=human", *BY_HAND[1:], "exam.duration_s=1", "exam.window_s=1", "episodes=2")
    with opened(browser, "evaluate", *person) as shows:
        shows("Flight 2,")
        while not Path("out/metrics.json").exists():
            time.sleep(0.1)
    assert read("out/metrics.json")["survival_rate"] == 1
    assert load_flights("out")[1].actions[-1] == pytest.approx([0.78, 0, 0.65, 0])

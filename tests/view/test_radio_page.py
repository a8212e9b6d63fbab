"""The page's transmitter, in a browser, with no scene around it."""

import contextlib
import html
from types import SimpleNamespace

import numpy as np
import pytest
from playwright.sync_api import expect
from support import answering, plan

from hoverpilot.emulator import Emulator
from hoverpilot.emulator.settings import UNTOUCHED
from hoverpilot.flight import frames
from hoverpilot.jobs.simulators import make_physics
from hoverpilot.view.radio import BrowserRadio

TRIM = (0.78, 0, 0.65, 0)
GAMEPAD = "window.pad = {id: 'Some radio (Vendor: 1)', axes: %s}; navigator.getGamepads = () => [null, pad]"


@pytest.fixture
def panel(request, browser):
    stack = contextlib.ExitStack()
    request.addfinalizer(stack.close)
    radio = stack.enter_context(contextlib.closing(BrowserRadio(TRIM)))
    frame = f'<iframe srcdoc="{html.escape(radio.page)}"></iframe>'
    head = "HTTP/1.0 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n"
    address = f"http://127.0.0.1:{stack.enter_context(answering((head + frame).encode()))}"
    radio.let_in(address)
    browser.goto(address)

    def sends(*sticks):
        for _ in range(1000):
            if not radio.is_away and radio().sticks == pytest.approx(sticks, abs=0.011):
                return
            browser.wait_for_timeout(20)
        pytest.fail(f"The sticks are {radio().sticks}.")

    def hold(*axes):
        browser.evaluate(f"pad.axes = {list(axes)}")

    def set_up(asked, *ends):
        for axes in ends:
            expect(says).to_contain_text(f"Hold the {asked}")
            hold(*axes)
            browser.keyboard.press("Enter")

    def plug_in(*axes):
        browser.evaluate(GAMEPAD % list(axes) + "; null")
        browser.wait_for_timeout(300)
        hold(axes[0] + 0.5, *axes[1:])

    says = browser.frame_locator("iframe").locator("#says")
    sends(*TRIM)
    return SimpleNamespace(sends=sends, hold=hold, set_up=set_up, plug_in=plug_in, says=says, frame=frame)


def test_it_says_what_each_key_does_in_the_coachs_words(panel, browser):
    keys = browser.frame_locator("iframe").locator("#keys")
    expect(keys).to_contain_text("tip the nose away and towards you (forward and back elevator)")
    browser.keyboard.down("ArrowUp")
    panel.sends(0.78, 1, 0.65, 0)


@pytest.mark.parametrize(("key", "code"), [("a", "KeyQ"), ("ф", "KeyA")], ids=["AZERTY", "Cyrillic"])
def test_the_letters_work_on_other_keyboards(panel, browser, key, code):
    browser.locator("body").dispatch_event("keydown", {"key": key, "code": code})
    panel.sends(0.78, 0, 0.65, -1)
    browser.locator("body").dispatch_event("keyup", {"key": key, "code": code, "ctrlKey": True})
    panel.sends(*TRIM)


def test_the_sticks_stay_when_the_panel_is_built_anew(panel, browser):
    browser.keyboard.down("ArrowRight")
    panel.sends(1, 0, 0.65, 0)
    browser.keyboard.up("ArrowRight")
    browser.evaluate("frame => document.body.innerHTML = frame", panel.frame)
    expect(panel.says).to_have_text("Flying by keyboard.")
    browser.keyboard.down("d")
    panel.sends(1, 0, 0.65, 1)


def test_a_radio_with_short_travel_a_mirrored_axis_and_a_slow_user_is_calibrated(panel, browser):
    panel.plug_in(0, 0, 0.66, 0, 0)
    panel.set_up("aileron", (-0.75, 0, 0.66, 0, -0.75), (0.75, 0, 0.66, 0, 0.75))
    panel.set_up("elevator", (0, 0.66, 0.66, 0, 0), (0, -0.66, 0.66, 0, 0))
    panel.hold(0, 0, 0.66, 0, 0)
    browser.wait_for_timeout(1200)
    panel.set_up("throttle", (0, 0, 0.66, 0, 0), (0, 0, -0.66, 0, 0))
    panel.set_up("rudder", (0, 0, 0, -1, 0), (0, 0, 0, 1, 0))
    panel.hold(0.75, -0.33, -0.66, 0, 0.75)
    panel.sends(1, 0.5, 1, 0)
    browser.reload()
    panel.plug_in(0.25, 0, 0.66, 0, 0)
    panel.sends(1, 0, 0, 0)


def test_a_dead_axis_and_one_that_is_taken_are_named(panel, browser):
    panel.plug_in(0, 0, 0, 0)
    panel.set_up("aileron", (-1, 0, 0, 0), (1, 0, 0, 0))
    panel.set_up("elevator", (0, 0, 0, 0), (0, 0, 0, 0))
    expect(panel.says).to_contain_text("No axis moved far enough")
    panel.set_up("elevator", (-1, 0, 0, 0), (1, 0, 0, 0))
    expect(panel.says).to_contain_text("That moved the aileron's axis")
    expect(browser.frame_locator("iframe").locator("#axes")).to_have_text("Its axes: 1.00, 0.00, 0.00, 0.00")


def test_three_axes_are_too_few(panel):
    panel.plug_in(0, 0, 0)
    expect(panel.says).to_contain_text("This radio has 3 axes, and flying needs 4.")


def test_a_person_sees_the_top_of_each_spawn():
    simulator = plan("fly", "simulator=emulator").simulator
    trainer = Emulator(make_physics(simulator), simulator, 3, radio=lambda: UNTOUCHED).trainer
    belly = frames.rotation_matrix(np.array([trainer.motion.quaternion]))[0, :, 2]
    assert belly == pytest.approx([1, 0, 0], abs=1e-6)

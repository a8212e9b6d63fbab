"""`simulator.physics=module:function`, with the example from the docs."""

import sys
from pathlib import Path

import pytest
from support import ROOT, blocks, follow, read, write

from hoverpilot.common import user_code
from hoverpilot.physics.custom import CustomPhysics

PAGE = ROOT / "docs/own-simulator.md"
EXAMPLE = next(text for language, text in blocks(PAGE) if language == "python")
USE = ("policy=generalist", "simulator=emulator", "simulator.physics=edited:make", "-cd", "mine")


@pytest.fixture(autouse=True)
def forget_the_module():
    yield
    sys.modules.pop("edited", None)


def test_the_docs_example_hovers_from_a_stopped_propeller(hoverpilot):
    follow(PAGE, hoverpilot)
    assert read("first/metrics.json")["success_rate"] == 1
    assert Path("first/source/my_plane.py").read_text("utf-8") == EXAMPLE


@pytest.mark.parametrize(("throttle", "sign", "hover"), [("throttle", 1, 0.625), ("1 - throttle", -1, 0.375)])
def test_the_hover_throttle_and_its_direction_are_worked_out(throttle, sign, hover):
    write("mine/edited.py", EXAMPLE.replace("(throttle - self", f"({throttle} - self"))
    user_code.trust(Path("mine").resolve())
    physics = CustomPhysics("edited:make")
    assert (physics.throttle_sign, physics.hover_throttle) == (sign, pytest.approx(hover, abs=0.003))


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("def place(", "def put(", "has no place"),
        ("(0, 0, 9.81)", "(0, 0, -9.81)", "Are its axes north, east and down?"),
        ("self.motor += ", "self.motr += ", "line"),
        ("return self.position, ", "return ", "motion() must give a finite position"),
    ],
)
def test_a_mistake_is_named(right, wrong, message, hoverpilot):
    assert right in EXAMPLE
    write("mine/edited.py", EXAMPLE.replace(right, wrong))
    assert message in hoverpilot("evaluate", *USE, status=2)


def test_an_airframe_beside_it_is_refused(hoverpilot):
    write("mine/edited.py", EXAMPLE)
    assert "would have no effect" in hoverpilot("evaluate", *USE, "simulator.airframe=giant", status=2)


def test_a_mistake_in_flight_is_named_over_a_socket_too(hoverpilot):
    write(
        "mine/edited.py",
        EXAMPLE.replace("        thrust = ", "        assert not elevator\n        thrust = "),
    )
    printed = hoverpilot("fly", *USE, status=2)
    assert "raised AssertionError" in printed
    assert "Waiting for the Link" not in printed

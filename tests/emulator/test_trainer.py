import pytest
from support import plan

from hoverpilot import factory
from hoverpilot.emulator import Emulator

CLOSED, OPEN, OVER = (0, 0, 0, 0), (0.5, 0, 1, 0), (0.5, 1, 0.45, 0)
pytestmark = pytest.mark.parametrize("physics", ["twin", "jsbsim"])


def trainer(physics, *quirks):
    overrides = (f"simulator.physics={physics}", *(f"simulator.quirks.{quirk}" for quirk in quirks))
    simulator, events = plan("emulate", *overrides).simulator, []
    flown = factory.make_physics(simulator)
    return Emulator(flown, simulator, 0, on_event=lambda kind, _: events.append(kind)).trainer, flown, events


def fly(trainer, sticks, seconds):
    for _ in range(round(seconds / 0.008)):
        trainer.advance(sticks, 0.008)
    return -trainer.motion.position[2]


def test_a_cold_spawn_falls_at_hover_throttle_and_a_warm_one_does_not(physics):
    for quirks, lowest_m, highest_m in (((), 1.36, 1.9), (("cold_motor=false",), 1.98, 2.02)):
        aircraft, flown, _ = trainer(physics, *quirks)
        assert lowest_m < fly(aircraft, (0, 0, flown.hover_throttle, 0), 0.3) < highest_m


def test_it_stands_on_its_tail_unharmed_and_can_fly_off(physics):
    aircraft, _, events = trainer(physics)
    assert fly(aircraft, CLOSED, 5) == pytest.approx(1.36)
    assert aircraft.on_ground
    assert fly(aircraft, OPEN, 1) > 1.6
    assert events == ["spawn", "crash", "takeoff"]


def test_it_topples_if_it_meets_the_floor_leaning(physics):
    aircraft, _, events = trainer(physics, "cold_motor=false", "floor_clearance_m=1.5", "reset_delay_s=9")
    assert fly(aircraft, OVER, 4) == pytest.approx(0.15)
    assert aircraft.wrecked
    assert events == ["spawn", "crash"]


@pytest.mark.parametrize(("floor", "rest_m"), [("breaks", 1.25), ("low", 0.15)])
def test_a_wreck_rests_at_the_floors_height_and_is_put_back(physics, floor, rest_m):
    aircraft, _, events = trainer(physics, f"floor={floor}", "floor_clearance_m=0.75")
    fly(aircraft, CLOSED, 1)
    assert fly(aircraft, OPEN, 1) == pytest.approx(rest_m)
    fly(aircraft, OPEN, 1)
    assert events == ["spawn", "crash", "spawn"]

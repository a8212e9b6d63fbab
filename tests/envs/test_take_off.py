"""A motor that starts too slowly to catch the spawn."""

import pytest
from support import SLOW_MOTOR, aircraft_file, emulated, read

from hoverpilot.flight.logs import load_flights


def starts(env, episodes):
    """How each episode begins, if the pilot opens the throttle too late."""
    for _ in range(episodes):
        yield env.reset()[1]["episode_start_reason"]
        while not any(env.step((0, 0, float(env.current.state.altitude_m.item() < 1.55), 0))[2:4]):
            pass


@pytest.mark.parametrize(
    ("lag_s", "floor", "later"),
    [
        (0.28, "stands", ["took_off"] * 3),
        (0.05, "stands", ["took_off", "trainer_reset", "trainer_reset"]),
        (0.28, "breaks", ["trainer_reset"] * 3),
    ],
)
def test_it_keeps_taking_off_only_where_full_throttle_meets_a_floor_that_it_can_stand_on(lag_s, floor, later):
    airframe = f"simulator.airframe={aircraft_file(**SLOW_MOTOR | {'motor_lag_s': lag_s})}"
    with emulated(f"floor={floor}", simulator=[airframe]) as (env, _, _):
        assert list(starts(env, 4)) == ["trainer_reset", *later]


@pytest.mark.parametrize("quirks", ["flags_stuck=true", "reset_aircraft=ignored"])
@pytest.mark.parametrize("sign", [1, -1])
def test_fly_ends_in_a_hover(quirks, sign, hoverpilot):
    file = aircraft_file(**SLOW_MOTOR, throttle_sign=sign, hover_throttle=0.5 + 0.15 * sign)
    where = ("simulator=emulator", f"simulator.airframe={file}", f"simulator.quirks.{quirks}")
    hoverpilot("fly", *where, "seconds=10", "out=out")
    first, *_, last = load_flights("out")
    assert (first.terminated, last.terminated) == (True, False)
    assert last.states.altitude_m[-1] == pytest.approx(2, abs=0.1)


def test_collect_gets_its_flights(hoverpilot):
    hoverpilot(
        "collect",
        "simulator=emulator",
        f"simulator.airframe={aircraft_file(**SLOW_MOTOR)}",
        "seconds=8",
        "out=out",
    )
    assert read("out/metrics.json")["crashes"] <= 2


def test_doctor_finds_that_its_resets_work(hoverpilot):
    printed = hoverpilot(
        "doctor", "simulator=emulator", "probe=true", f"simulator.airframe={aircraft_file(**SLOW_MOTOR)}"
    )
    assert "honoured" in printed

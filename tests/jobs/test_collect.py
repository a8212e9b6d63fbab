import re

import pytest
from support import aircraft_file

from hoverpilot.flight.logs import load_flights

MUTE = "simulator.quirks.flags_stuck=true"
REVERSED = {"throttle_sign": -1, "hover_throttle": 0.35}


@pytest.mark.parametrize("floor", ["stands", "breaks"])
def test_collect_loses_one_flight_to_a_reversed_throttle_and_records_no_ground(floor, hoverpilot):
    where = (f"simulator.airframe={aircraft_file(**REVERSED)}", f"simulator.quirks.floor={floor}", MUTE)
    where += ("simulator.quirks.floor_clearance_m=0.35",)  # too near for the generalist to find out in time
    assert "with 1 crashes" in hoverpilot("collect", *where, "seconds=4", "out=out")
    flights = load_flights("out")
    assert min(flight.states.altitude_m.min() for flight in flights) > 1.361
    assert sum(flight.duration_s for flight in flights) == pytest.approx(4, abs=0.05)


def test_a_motor_too_slow_for_the_room_is_named_and_the_flights_are_kept(hoverpilot):
    slow = f"simulator.airframe={aircraft_file(motor_lag_s=0.6)}"
    printed = hoverpilot("autotune", slow, MUTE, "out=out", status=1)
    assert re.search(r"on the ground, 0\.64 m under the spawn.*too slow", printed)
    assert "stopped in `collect`" in printed
    assert len(load_flights("out/collect")) == 12

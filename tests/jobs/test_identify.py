import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from support import CAPTURES, aircraft_file, plan, read

from hoverpilot.flight.logs import load_flights
from hoverpilot.physics.fit import fitting

FIT = plan("identify", "flights=.").fit


def authorities(flights):
    fitted = fitting.identify(flights, FIT).aircraft.parameters
    return fitted.roll_authority, fitted.pitch_authority, fitted.yaw_authority


def test_identify_warns_of_two_aircraft_and_not_of_one(hoverpilot):
    for throttle in (0.65, 0.6):
        file = f"aircraft_file={aircraft_file(hover_throttle=throttle)}"
        hoverpilot("collect", "simulator=twin", file, "seconds=30", f"out=both/{throttle}")
    assert re.search(
        r"two different aircraft: hover_throttle is 0\.(59|6[01]) .* 0\.6[456]",
        hoverpilot("identify", "flights=both"),
    )
    assert "different aircraft" not in hoverpilot("identify", "flights=both/0.6")


def test_a_fit_in_wind_matches_the_calm_one_whether_the_wind_was_recorded_or_not(hoverpilot):
    for speed in (0, 2):
        air = (
            f"env.conditions.disturbance.wind_m_s=[{speed},{speed}]",
            "env.conditions.disturbance.gust_ratio=0.05",
        )
        hoverpilot("collect", "simulator.physics=jsbsim", "seconds=22", *air, f"out=wind{speed}")
    calm, windy = authorities(load_flights("wind0")), load_flights("wind2")
    assert np.hypot(*windy[0].states.wind[0, :2]) == pytest.approx(2, abs=0.3)
    assert authorities(windy) == pytest.approx(calm, rel=0.05)
    unrecorded = [replace(one, states=replace(one.states, wind=None)) for one in windy]
    assert authorities(unrecorded) == pytest.approx(calm, rel=0.15)


def test_a_good_fit_of_one_long_flight_and_one_short_is_accepted():
    if not (folder := CAPTURES.parent / "flights/refused-good-fit").is_dir():
        pytest.skip("other people's flights are not in this project")
    assert np.abs(authorities(load_flights(folder))).min() > 10


@pytest.mark.parametrize("stick", range(4))
def test_a_stick_that_moves_nothing_is_refused(stick, collected):
    flights, rng = load_flights(collected, limit=2), np.random.default_rng(0)
    for flight in flights:
        noise = rng.uniform(-0.1, 0.1, len(flight)).repeat(10)[: len(flight)]
        flight.actions[:, stick] = flight.actions[:, stick].mean() + noise
    with pytest.raises(fitting.FitError):
        fitting.identify(flights, FIT)


def test_identify_fits_every_recording_in_a_folder_but_no_exam(collected, untrained, hoverpilot):
    hoverpilot(
        "collect", "simulator=twin", f"aircraft_file={aircraft_file()}", "seconds=5", "out=data/collect"
    )
    shutil.copytree(collected, "data/collect2")
    shutil.copytree(untrained, "data/run")
    assert "Left out 4 flights of exams" in hoverpilot("identify", "flights=data", "out=fit")
    metrics = read("fit/metrics.json")
    recorded_s = sum(
        flight.duration_s for name in ("collect", "collect2") for flight in load_flights(f"data/{name}")
    )
    assert metrics["fitted_seconds"] + metrics["held_out_seconds"] == pytest.approx(recorded_s, abs=0.5)

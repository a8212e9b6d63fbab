from dataclasses import replace

import pytest
from support import aircraft_file, plan, read, task

from hoverpilot import config
from hoverpilot.flight.logs import load_flights
from hoverpilot.physics.fit.fitting import FitError, identify


def test_the_fit_recovers_a_known_twin(collected, hoverpilot, tmp_path):
    hoverpilot("identify", f"flights={collected}", "aircraft=foamy", "out=fit")
    fitted, true = config.load_task(["aircraft_file=fit/aircraft.yaml"]).aircraft, task().aircraft.parameters
    for name in ("hover_throttle", "aileron_trim"):
        assert getattr(fitted.parameters, name) == pytest.approx(getattr(true, name), rel=0.03)
    for name in ("roll_authority", "pitch_authority", "yaw_authority"):
        assert getattr(fitted.parameters, name) == pytest.approx(getattr(true, name), rel=0.1)
        assert fitted.uncertainty[name] > 0
    assert fitted.parameters.delay_s == pytest.approx(true.delay_s, abs=0.02)
    metrics = read("fit/metrics.json")
    assert metrics["rate_rms_deg_s"] < metrics["unfitted_rate_rms_deg_s"] / 10
    assert (tmp_path / "fit/fit.png").is_file()


def test_a_reversed_control_is_found_on_other_physics(hoverpilot):
    hoverpilot("collect", "simulator.physics=jsbsim", "simulator.airframe=park", "seconds=25", "out=flown")
    hoverpilot("identify", "flights=flown", "out=fit")
    fitted = config.load_task(["aircraft_file=fit/aircraft.yaml"]).aircraft.parameters
    assert fitted.pitch_authority < 0 < min(fitted.roll_authority, fitted.yaw_authority)
    assert fitted.hover_throttle == pytest.approx(0.553, rel=0.03)


def test_too_little_flight_or_a_still_control_says_what_to_collect(collected):
    flights, fit = load_flights(collected), plan("identify", "flights=x").fit
    short = replace(flights[-1], states=flights[-1].states[:100], actions=flights[-1].actions[:100])
    with pytest.raises(FitError, match=r"needs 20 s.*hoverpilot collect"):
        identify([short], fit)
    with pytest.raises(FitError, match="rudder hardly moved"):
        identify([replace(flight, actions=flight.actions * (1, 1, 1, 0)) for flight in flights], fit)


def test_sticks_that_did_not_fly_the_aircraft_give_no_confident_fit(collected):
    flights = load_flights(collected, limit=3)
    with pytest.raises(FitError):
        identify(
            [replace(flight, actions=flight.actions[::-1]) for flight in flights],
            plan("identify", "flights=x").fit,
        )


def test_a_tail_that_stalls_is_fitted(hoverpilot):
    stalling = aircraft_file(
        elevator_stall=4, pitch_authority=20, yaw_authority=8, expo=0, elevator_trim=0.02
    )
    hoverpilot("collect", "simulator=twin", f"aircraft_file={stalling}", "seconds=30", "out=flown")
    fitted = identify(load_flights("flown"), plan("identify", "flights=x").fit).aircraft.parameters
    assert (fitted.elevator_stall, fitted.rudder_stall) == (
        pytest.approx(4, abs=1),
        pytest.approx(0, abs=0.5),
    )

import csv
from pathlib import Path

import numpy as np
import pytest
from support import QUICK, plan, read, state, task, write

from hoverpilot import Autopilot, factory
from hoverpilot.envs.fleet import Fleet
from hoverpilot.errors import ConfigError
from hoverpilot.flight.logs import load_flights
from hoverpilot.link import RFControlAction, RFLinkClient
from hoverpilot.task import Step, compute_termination, leash, terms

JSBSIM = ("simulator.physics=jsbsim", "simulator.clock=lockstep")
INVERTED = "simulator.start={height_m:60,velocity_m_s:[12,0,0],attitude_deg:[180,0,0]}"


def test_the_leash_moves_the_target_only_once_it_is_taut():
    target = np.array([[0, 0, 2.0]])
    assert not leash.pull(target, state(north=0.9)).any()
    assert leash.pull(target, state(north=3, altitude=6))[0] == pytest.approx((2.4, 0, 3.2))


def test_sinking_counts_only_under_the_target():
    sinking = [Step.start(state(altitude=height, velocity=(0, 0, 3)), (0, 0, 2)) for height in (1, 3)]
    assert [terms.sink_m_s(one).item() for one in sinking] == [3, 0]


def test_only_the_floor_bounds_a_catch_among_hovers():
    mixed = task("env.conditions.catch=0.5")
    fleet = Fleet(mixed, 200)
    fleet.start(np.random.default_rng(0))
    thrown = fleet.current.state.altitude_m > 50
    assert 70 < thrown.sum() < 130
    assert fleet.current.state.tilt[thrown].max() > 2.7
    for _ in range(100):
        fleet.advance(np.zeros((200, 4)))
    assert (compute_termination(fleet.current, mixed.env.boundary).terminated == ~thrown).all()
    assert not terms.boundary_proximity(fleet.current, mixed.env.boundary)[thrown].any()


@pytest.mark.parametrize("policy", ["pid", "generalist"])
def test_the_catches_can_be_survived_and_the_height_lost_is_reported(policy, hoverpilot):
    printed = hoverpilot(
        "evaluate", f"policy={policy}", "exam=catch", "aircraft=aerobat", "episodes=20", "out=out"
    )
    metrics, flights = read("out/metrics.json"), load_flights("out/flights")
    lost_m = [100 - flight.states.altitude_m.min() for flight in flights]
    assert metrics["success_rate"] >= 0.9
    assert metrics["height_lost_median_m"] == pytest.approx(np.median(lost_m))
    assert f"lost a median of {np.median(lost_m):.1f} m" in printed
    rows = csv.DictReader(Path("out/episodes.csv").read_text("utf-8").splitlines())
    assert [float(row["height_lost_m"]) for row in rows] == pytest.approx(lost_m, abs=1e-3)


def test_an_aircraft_that_nobody_catches_fails(hoverpilot):
    write("idle.py", "class Idle:\n    def act(self, step):\n        return 0 * step.action\n")
    hoverpilot("evaluate", "policy=idle:Idle", "exam=catch", "episodes=5", "out=out")
    assert read("out/metrics.json")["ended_altitude_too_low"] == 5


def test_the_emulator_throws_a_new_aircraft_for_each_episode(hoverpilot):
    hoverpilot(
        "evaluate", "policy=generalist", "exam=catch", "simulator=emulator", *JSBSIM, "episodes=2", "out=out"
    )
    first, second = load_flights("out/flights")
    assert first.states.altitude_m[0] == pytest.approx(100, abs=0.5)
    assert second.states.altitude_m[0] == pytest.approx(100, abs=0.5)
    assert first.states.tilt[0] != pytest.approx(second.states.tilt[0], abs=0.05)
    assert read("out/metrics.json")["success_rate"] == 1


def test_training_for_the_exam_begins_some_episodes_as_catches(hoverpilot):
    assert (plan("train").env.conditions.catch, plan("train", "exam=catch").env.conditions.catch) == (0, 0.4)
    hoverpilot("train", "-m", "exam=catch", "aircraft=aerobat", "reward=balanced,catching", *QUICK, "out=out")
    assert "catch/height_lost_m" in Path("out/runs.csv").read_text("utf-8")


def test_fly_catches_an_aircraft_that_it_finds_in_open_air(hoverpilot):
    hoverpilot("fly", "simulator=emulator", *JSBSIM, INVERTED, "seconds=12", "out=out")
    (flight,) = load_flights("out")
    assert flight.states.tilt[0] == pytest.approx(np.pi / 2, abs=0.1)
    assert leash.at_rest(flight.states[-100:]).all()
    assert leash.place_of(flight.states)[-1] == pytest.approx(flight.targets[-1], abs=0.2)


@pytest.mark.parametrize("descend_m", [None, 8])
def test_an_autopilot_catches_with_no_further_call(descend_m):
    pilot = Autopilot.load("generalist")
    with (
        factory.make_emulator([*JSBSIM, INVERTED]) as server,
        RFLinkClient(server.host, server.port) as client,
    ):
        now = client.step(RFControlAction(throttle=0.6))
        if descend_m:
            pilot.target = (*now.position[:2], now.m_altitudeAGL_MTR - descend_m)
        for _ in range(125 * (40 if descend_m else 12)):
            now = client.step(pilot(now))
    assert leash.at_rest(now.to_flight_state()).item()
    if descend_m:
        assert (*now.position[:2], now.m_altitudeAGL_MTR) == pytest.approx(pilot.target, abs=0.2)


@pytest.mark.parametrize(
    ("command", "overrides", "message"),
    [
        ("evaluate", ["policy=pid", "exam=catch", "simulator=realflight"], "only the twin and the emulator"),
        ("evaluate", ["policy=pid", "simulator=emulator", "env.readiness.open_air_m=5"], "no effect"),
        ("train", ["exam=catch", "env.controls=[throttle]"], "all four controls"),
        ("fly", ["env.target=[0,0,3]", "env.readiness.open_air_m=10"], "cannot have a target"),
        ("train", ["+aircraft.parameters.wing_lift=1"], "needs a stall_rad"),
    ],
)
def test_what_cannot_be_flown_is_refused(command, overrides, message):
    with pytest.raises(ConfigError, match=message):
        plan(command, *overrides)


def test_a_catch_that_dips_into_the_trainers_boundary_goes_on(hoverpilot):
    dive = "simulator.start={height_m:11,velocity_m_s:[11,0,10],attitude_deg:[0,-42,0]}"
    hoverpilot("fly", "simulator=emulator", "policy=pid", "aircraft=aerobat", dive, "seconds=4", "out=out")
    (flight,) = load_flights("out")
    assert flight.targets[:, 2].min() < 6

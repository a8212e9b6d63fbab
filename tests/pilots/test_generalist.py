import itertools
from dataclasses import replace

import numpy as np
import pytest
from support import plan, read, running, task

from hoverpilot.envs.fleet import Fleet
from hoverpilot.exams.flights import fly_in_twin
from hoverpilot.physics.aircraft import as_records
from hoverpilot.pilots import network, recurrent, teacher
from hoverpilot.pilots.flying import fly_fleet
from hoverpilot.pilots.policy import SHIPPED, Policy

JSBSIM = ("simulator=emulator", "simulator.physics=jsbsim", "simulator.quirks.flags_stuck=true")
WIRINGS = np.array(list(itertools.product((1, -1), repeat=4)))


def wired(wirings, seconds=6, cold=0):
    """A fleet of foamies at the spawn, each with those controls reversed."""
    own = task("aircraft=foamy")
    conditions = replace(plan("collect").env.conditions, cold=cold)
    fleet = Fleet(replace(own, env=replace(own.env, conditions=conditions, episode_s=seconds)), len(wirings))
    fleet.start(np.random.default_rng(0))
    aircraft, (aileron, elevator, throttle, rudder) = fleet.twin.aircraft, wirings.T
    for axis, control, sign in (
        ("roll", "aileron", aileron),
        ("pitch", "elevator", elevator),
        ("yaw", "rudder", rudder),
    ):
        aircraft[f"{axis}_authority"] *= sign
        aircraft[f"{control}_trim"] *= sign
    aircraft["throttle_sign"], aircraft["hover_throttle"] = throttle, 0.5 + 0.05 * throttle
    fleet.restart(np.arange(len(wirings)), same_aircraft=np.ones(len(wirings), bool))
    return fleet


def believed(policy):
    return 1 - 2 * policy.memory[:, recurrent.REVERSED]


def test_it_is_small():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 1_500_000


def test_it_finds_all_sixteen_wirings_keeps_them_and_notices_a_change():
    policy = Policy.load("generalist")
    for wirings in (WIRINGS, WIRINGS[::-1]):
        flights = fly_fleet(policy, wired(wirings))
        assert not any(flight.terminated for flight in flights)
        assert (believed(policy) == wirings).all()
    policy.reset()
    throttle = policy.act(wired(wirings, cold=1).current)[:, 2]
    assert ((throttle > 0.5) == (wirings[:, 2] > 0)).all()


@pytest.mark.parametrize("airframe", ["giant", "heavy"])
def test_it_catches_a_cold_spawn_on_other_physics(airframe, hoverpilot):
    where = (*JSBSIM, f"simulator.airframe={airframe}", "episodes=1", "out=out")
    hoverpilot("evaluate", "policy=generalist", *where)
    assert read("out/metrics.json")["success_rate"] == 1
    assert read("out/metrics.json")["position_rms_m"] < 0.05


def test_an_exam_in_the_twin_begins_with_no_memory():
    own, policy = (
        plan("evaluate", "policy=generalist", "aircraft=any", "exam=recovery"),
        Policy.load("generalist"),
    )
    exam = replace(own.exam, duration_s=2, window_s=1)
    first, second = ([*fly_in_twin(policy, own.task, exam, 3, np.random.default_rng(0))] for _ in range(2))
    assert (first[0].actions == second[0].actions).all()


def test_fly_needs_no_policy_and_no_pytorch():
    program = (
        "import sys, hoverpilot.__main__ as m; print(m.run('fly', sys.argv[1:]), 'torch' in sys.modules)"
    )
    with running("-c", program, *JSBSIM, "seconds=3") as process:
        printed = process.communicate()[0]
    assert "1 flights" in printed
    assert printed.split()[-2:] == ["0", "False"]


def test_a_specialised_teacher_does_what_the_told_one_does():
    generalist, aircraft = Policy.load("generalist"), task("aircraft=any").aircraft.member(3).parameters
    layers, teacher_inputs = generalist.description.layers, teacher.TeacherInputs(as_records(aircraft, 5))
    told = {name.removeprefix(teacher.PREFIX): values for name, values in generalist.weights.items()}
    seen = np.random.default_rng(0).uniform(-1, 1, (5, 37))
    expected = teacher_inputs.sticks(
        network.run(np, layers, told, teacher_inputs.inputs(seen, range(29, 37)))
    )
    assert network.run(np, layers, generalist.specialised(aircraft).weights, seen) == pytest.approx(
        expected, abs=1e-4
    )

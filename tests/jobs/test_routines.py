from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from support import QUICK, emulated, flight, pid, plan, read, task

from hoverpilot.envs.fleet import Fleet
from hoverpilot.errors import ConfigError
from hoverpilot.exams.flights import fly_in_twin
from hoverpilot.exams.rules import Draw
from hoverpilot.exams.scores import score, summarise
from hoverpilot.flight.logs import load_flights
from hoverpilot.physics.envelope import roll_limits_deg_s, wind_limits_m_s
from hoverpilot.pilots.policy import Policy
from hoverpilot.task import Step, compute_reward

EXACT = ("exam.conditions.spread=0", "exam.conditions.trim_spread=0")


def script(*holds):
    return (
        f"simulator.transmitter=[{','.join(f'{{seconds:{s},sticks:{list(sticks)}}}' for s, sticks in holds)}]"
    )


def test_an_aircraft_that_flies_the_routine_exactly_is_charged_as_one_that_holds():
    still = flight([0] * 1001)
    commands = np.zeros((1001, 10))
    commands[:, 0], commands[:, 2], commands[:, 3], commands[:, 9] = still.elapsed_s / 10, 2, 0.1, -3
    moving = replace(flight(commands[:, 0], spin=-3), commands=commands)
    moving.states.velocity[:, 0] = 0.1
    for design in ("balanced", "resilient"):
        earned = (
            compute_reward(Step.replay(one), task(f"reward={design}").reward).reward
            for one in (moving, still)
        )
        assert next(earned) == pytest.approx(next(earned))
    assert score(moving, plan("train").exam).succeeded
    assert not score(replace(moving, commands=None), plan("train").exam).succeeded


@pytest.mark.parametrize(("aircraft", "exam"), [("trainer", "square"), ("foamy", "torque_roll")])
def test_the_pid_pilot_flies_the_exams(aircraft, exam):
    own = plan("evaluate", "policy=pid", f"aircraft={aircraft}", f"exam={exam}", *EXACT)
    flights = fly_in_twin(pid(f"aircraft={aircraft}"), own.task, own.exam, 10, Draw.EXAM.rng())
    assert summarise(flights, own.exam)["success_rate"] >= 0.9


def test_a_roll_that_the_aileron_cannot_give_fails_at_the_rate_that_it_can():
    own = plan("evaluate", "policy=pid", "exam=torque_roll", *EXACT)
    metrics = summarise(fly_in_twin(pid(), own.task, own.exam, 3, Draw.EXAM.rng()), own.exam)
    assert (metrics["success_rate"], metrics["survival_rate"]) == (0, 1)
    assert metrics["roll_left_deg_s"] == pytest.approx(180, abs=5)
    assert metrics["roll_right_deg_s"] == pytest.approx(roll_limits_deg_s(own.aircraft.parameters)[1], abs=3)


@pytest.mark.parametrize(("share", "gives_way"), [(0.9, False), (1.1, True)])
def test_the_wind_limit_is_where_full_throw_gives_way(share, gives_way):
    own = task(
        "aircraft.parameters.pitch_weathervane=2",
        "aircraft.parameters.gyroscopic=0",
        "env.conditions.spread=0",
        "env.conditions.trim_spread=0",
        "env.conditions.stick_bias=0",
        "env.conditions.disturbance.wind_m_s=[0,0]",
    )
    fleet, sticks = Fleet(own, 1), np.array([[0.78, 1, 0.65, 0.05]])
    fleet.start(np.random.default_rng(0))
    fleet.hang(np.array([0]), np.array([[0, 0, 2.0]]))
    fleet.twin.bodies["wind"][0] = wind = (share * wind_limits_m_s(own.aircraft.parameters)[0], 0, 0)
    for _ in range(30):  # held still while the servo travels
        fleet.hang(np.array([0]), np.array([[0, 0, 2.0]]))
        fleet.advance(sticks)
    assert wind[0] > 1
    assert (fleet.current.state.rates[0, 1] > 0) == gives_way


def test_training_meets_the_exams_wind():
    fleet = Fleet(plan("train").task, 2000)
    fleet.start(np.random.default_rng(0))
    strong = np.hypot(*fleet.twin.bodies["wind"][:, :2].T) >= 1.5
    assert np.average(strong, weights=fleet.step_limits) > 0.08


def test_a_policy_that_holds_follows_a_square_and_is_refused_a_roll(trained, hoverpilot):
    hoverpilot("evaluate", f"policy={trained}", "routine=square", "episodes=5", "out=out")
    assert read("out/metrics.json")["position_rms_m"] < 0.2
    (flown,) = load_flights("out", 1)
    assert flown.targets[600] == pytest.approx([2, 2, 2])
    assert flown.states.position[600, :2] == pytest.approx([2, 2], abs=0.4)
    for asked in (("evaluate", "exam=torque_roll"), ("fly", "routine=torque_roll", "simulator=twin")):
        assert "train routine=random" in hoverpilot(*asked, f"policy={trained}", status=2)


def test_training_on_routines_sees_the_command_and_takes_their_exams(hoverpilot):
    hoverpilot("train", "routine=random", *QUICK, "out=run")
    assert Policy.load("run").description.observation.sees_spin
    hoverpilot("fly", "policy=run", "routine=torque_roll", "simulator=twin", "seconds=0.2")
    assert [
        list(plan("train", f"routine={name}").listed_exams)[6:] for name in ("hold", "climb", "random")
    ] == [
        [],
        ["square"],
        ["square", "torque_roll"],
    ]


def test_the_transmitter_steers_the_target(hoverpilot):
    sticks = script((1, (0, 0, 0, 0)), (3, (0, 1, 0, -0.55)), (9, (-1, 0, 0, 0)))
    hoverpilot(
        "fly", "policy=pid", "routine=transmitter", "simulator=emulator", sticks, "seconds=8", "out=out"
    )
    (flown,) = load_flights("out")
    assert flown.targets[-1] - flown.targets[0] == pytest.approx([2.4, -1.2, 0], abs=0.05)
    assert flown.states.position[-1, :2] == pytest.approx(flown.targets[-1, :2], abs=0.3)
    assert np.degrees(flown.states.rates[-1, 0]) == pytest.approx(-180, abs=15)


def test_a_human_flies_with_their_own_sticks(hoverpilot):
    sticks = (0.78, 0.1, 0.9, 0.05)
    hoverpilot("fly", "policy=human", "simulator=emulator", script((1, sticks)), "seconds=0.5", "out=out")
    assert load_flights("out")[0].actions[1:] == pytest.approx(np.tile(sticks, (25, 1)), abs=1e-4)
    assert "transmitter" in hoverpilot("evaluate", "policy=human", status=2)


@pytest.mark.parametrize("where", ["twin", "link"])
def test_python_sets_the_target(where):
    with emulated() as (link, _, _):
        env = link if where == "link" else gymnasium.make("HoverPilot/Twin-v0").unwrapped
        env.reset(options={"target": (1, 0, 3)})
        centre = (*env.current.centre[0], 0)
        assert env.current.target[0] - centre == pytest.approx([1, 0, 3])
        env.set_target((0, 1, 2), velocity=(0, 0, 1), spin_deg_s=90)
        env.step([0.78, 0.1, 0.8, 0.05])
        assert env.current.target[0] - centre == pytest.approx([0, 1, 2])
        assert (env.current.target_velocity[0, 2], env.current.target_spin[0]) == (
            -1,
            pytest.approx(np.pi / 2),
        )
        for wrong in ((9, 0, 2), (0, 0), (np.nan, 0, 2)):
            with pytest.raises(ConfigError, match="target"):
                env.set_target(wrong)
        with pytest.raises(ConfigError, match="no option 'traget'"):
            env.reset(options={"traget": (0, 0, 2)})
        env.reset()
        assert env.current.target[0, :2] == pytest.approx(env.current.centre[0])

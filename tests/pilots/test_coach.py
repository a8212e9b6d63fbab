import contextlib
import itertools
import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from support import captured_log, emulated, pid, plan

from hoverpilot.envs.fleet import Fleet
from hoverpilot.envs.realflight import NotReady, RealFlightEnv
from hoverpilot.errors import ConfigError
from hoverpilot.flight.logs import load_flights
from hoverpilot.jobs import fly
from hoverpilot.pilots.coach.pilot import Coach, Coaching
from hoverpilot.pilots.coach.switch import Switch
from hoverpilot.pilots.flying import fly_episode
from hoverpilot.pilots.human import Human
from hoverpilot.pilots.policy import Policy
from hoverpilot.task import compute_termination, leash

JSBSIM = ("policy=coach", "simulator=emulator", "simulator.physics=jsbsim")
IDLE = [0, 0, 0, 0]


def coached(mistake=lambda sticks, time_s: sticks, seconds=12, **settings):
    """The PID pilot stands in for a person. It gives the coach, and each step's sticks and warning."""
    cold = plan("collect", "aircraft=foamy", "simulator=twin").task
    cold = replace(cold, env=replace(cold.env, conditions=replace(cold.env.conditions, cold=1)))
    fleet, person = Fleet(cold, 1), pid("aircraft=foamy")
    coach, rows = Coach(Policy.load("generalist"), Coaching(**settings), cold.env), []
    fleet.start(np.random.default_rng(0))
    person.act(fleet.current)
    for number in range(50 * seconds):
        person.reset(coach.is_flying)  # hands that do not fly learn nothing
        theirs = mistake(person.act(fleet.current), number / 50)
        flown = coach.act(replace(fleet.current, transmitter=theirs))
        rows.append((theirs[0], flown[0], coach.warning))
        fleet.advance(flown)
        assert not compute_termination(fleet.current, cold.env.boundary).terminated.item()
    theirs, flown, warnings = zip(*rows, strict=True)
    return coach, np.array(theirs), np.array(flown), warnings


def pushes(stick, value):
    def mistake(sticks, time_s):
        if 5 < time_s < 6.5:
            sticks[:, stick] = value
        return sticks

    return mistake


def test_it_catches_the_spawn_warns_and_then_leaves_a_good_pilot_alone():
    coach, theirs, flown, warnings = coached()
    told = [warning for warning, _ in itertools.groupby(warnings)]
    assert (told[-2].startswith("Get ready"), told[-1]) == (True, "You have it")
    assert (flown[200:] == theirs[200:]).all()
    assert coach.record.saves == 0
    assert coach.record.longest_s == pytest.approx(warnings.count("You have it") / 50)
    handing_back = np.array([warning.startswith("Get ready") for warning in warnings])
    assert np.abs(np.diff(flown, axis=0))[np.flatnonzero(handing_back)[-50:]].max() < 0.2


@pytest.mark.parametrize(
    ("stick", "value", "named"),
    [
        (0, -1, "left aileron"),
        (1, 0.8, "forward elevator"),
        (1, -0.8, "back elevator"),
        (2, 0.3, "too little throttle"),
        (3, 0.8, "right rudder"),
    ],
)
def test_it_saves_a_mistake_names_it_and_hands_back(stick, value, named):
    coach, _, _, warnings = coached(pushes(stick, value))
    assert f"Most often after: {named} (" in coach.record.lines()[-1]
    told = [one for one in warnings if re.fullmatch(f"The coach has it: it was .*, after {named}", one)]
    assert len(told) > 50
    assert ("sinking" in told[0]) == (stick == 2)
    assert (warnings[245], warnings[-1]) == ("You have it", "You have it")


KEYS = {  # the stick, its side, and its name
    "up": (1, 1, "forward elevator"), "down": (1, -1, "back elevator"), "d": (3, 1, "right rudder"),
    "a": (3, -1, "left rudder"), "w": (2, 1, "too much throttle"), "s": (2, -1, "too little throttle"),
    "left": (0, -1, "(left|too little right) aileron"), "right": (0, 1, "right aileron"),
}  # fmt: skip


@pytest.mark.parametrize("key", KEYS)
def test_one_key_held_before_each_save_gets_the_blame_nine_times_in_ten(key):
    """As in the browser: the default aircraft, with the aileron and the throttle left at their trim."""
    stick, side, named = KEYS[key]
    own, count = plan("collect", "simulator=twin").task, 12
    fleet, coach = Fleet(own, count), Coach(Policy.load("generalist"), Coaching(), own.env)
    fleet.start(np.random.default_rng(0))
    tap, per_second = np.array([0.05, 0.2, 0.01, 0.2]), np.array([0.8, 1, 0.15, 1])
    alone_s = np.zeros(count)
    for _ in range(50 * 20):
        held_s = alone_s - np.linspace(0.3, 1, count)
        theirs = np.tile([0.78, 0, 0.65, 0], (count, 1))
        theirs[:, stick] += side * (tap[stick] + per_second[stick] * held_s) * (held_s > 0)
        fleet.advance(coach.act(replace(fleet.current, transmitter=theirs.clip((-1, -1, 0, -1), 1))))
        alone_s = (alone_s + 0.02) * ~coach.is_flying
    right = sum(times for name, times in coach.record.mistakes.items() if re.fullmatch(named, name))
    assert right >= 0.9 * coach.record.saves > 9


def test_a_higher_level_steps_in_later():
    taken_at = [
        [one.startswith("The coach") for one in coached(pushes(1, 0.25), 7, level=level)[3]].index(True, 250)
        for level in (1, 2, 3)
    ]
    assert taken_at[0] < taken_at[1] < taken_at[2]


def test_it_flies_the_sticks_that_it_is_given_all_along():
    def leaves_two_alone(sticks, time_s):
        return sticks * (0, 1, 0, 1)

    coach, theirs, flown, _ = coached(leaves_two_alone, controls=("aileron", "throttle"))
    assert (flown[200:, [1, 3]] == theirs[200:, [1, 3]]).all()
    assert flown[-1, [0, 2]] == pytest.approx((0.35, 0.55), abs=0.05)
    assert (coach.record.saves, coach.flown_by) == (0, "both")


def test_it_does_not_hand_back_to_a_closed_throttle():
    coach, _, _, warnings = coached(lambda sticks, time_s: sticks * (1, 1, 0, 1), 5)
    assert re.fullmatch(r"Raise your throttle to 5\d% to take it", warnings[-1])
    assert coach.record.alone_s == 0


def test_fly_reports_the_lesson_and_logs_who_flew(hoverpilot):
    lets_go = "simulator.transmitter=[{seconds:1,sticks:[0,0,0.6,0]}]"
    printed = hoverpilot("fly", *JSBSIM, lets_go, "seconds=14", "out=out")
    (flight,) = load_flights("out")
    flown_by = np.array(flight.flown_by)
    saves = np.sum((flown_by[2:] == "coach") & (flown_by[1:-1] != "coach"))
    assert saves > 0
    assert f"Saves: {saves}\n" in printed
    assert f"Flown alone: {np.mean(flown_by[1:] == 'person'):.0%}" in printed
    assert flight.actions[flown_by == "person"] == pytest.approx(
        np.tile((0, 0, 0.6, 0), (np.sum(flown_by == "person"), 1))
    )


def test_in_free_flight_a_switch_calls_the_catch_and_gives_the_aircraft_back(hoverpilot):
    sticks = "sticks:[0,-0.15,0.55,0]"
    radio = f"[{{seconds:3,{sticks}}},{{seconds:10,{sticks},switches_on:[7]}},{{seconds:1,{sticks}}}]"
    level = "simulator.start={height_m:60,velocity_m_s:[13,0,0]}"
    hoverpilot(
        "fly", *JSBSIM, "coach.switch=7", level, f"simulator.transmitter={radio}", "seconds=15", "out=out"
    )
    (flight,) = load_flights("out")
    assert [who for who, _ in itertools.groupby(flight.flown_by[1:])] == ["person", "coach", "both", "person"]
    assert leash.needs_catching(flight.states[:150]).all()
    assert leash.at_rest(flight.states[550:640]).all()


@pytest.mark.parametrize(
    ("command", "overrides", "message"),
    [
        ("fly", ["coach.level=1"], "only policy=coach"),
        ("fly", ["policy=coach", "simulator=twin"], "no transmitter"),
        ("fly", ["policy=coach", "routine=square"], "still hover"),
        ("fly", ["policy=coach", "env.target=[4,0,2]"], "at the spawn"),
        ("fly", ["policy=coach", "env.rate_hz=25"], "rate_hz"),
        ("fly", ["policy=coach", "coach.switch=3"], "coach.switch"),
        ("fly", ["policy=coach", "coach.switch=7", "coach.level=3"], "only while the switch is on"),
        ("fly", ["policy=coach", "coach.controls=[aileron,elevator,throttle,rudder]"], "no stick"),
        ("evaluate", ["policy=coach", "simulator=emulator"], "hoverpilot fly"),
    ],
)
def test_a_setting_that_cannot_work_is_refused(command, overrides, message):
    with pytest.raises(ConfigError, match=message):
        plan(command, *overrides)


def radio(*holds):
    """Each hold is its seconds, its sticks and the switches that are on."""
    each = [f"{{seconds:{seconds},sticks:{sticks},switches_on:{on}}}" for seconds, sticks, on in holds]
    return f"simulator.transmitter=[{','.join(each)}]"


def flips(channel):
    return radio((0.3, IDLE, []), (0.3, IDLE, [channel]), (0.3, IDLE, []), (9, [0.5, 0, 1, 0], []))


def test_the_switch_is_found_before_take_off(hoverpilot):
    printed = hoverpilot("fly", *JSBSIM, "coach.switch=auto", flips(6), "seconds=0.1")
    assert "The switch is on channel 6." in printed


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["coach.switch=7", flips(6)], "that switch is on channel 6"),
        (["coach.switch=7", radio((1, IDLE, [])), "simulator.quirks.frame_rate_hz=10"], "no channel moved"),
        (["coach.switch=5", radio((0.3, IDLE, []), (1, [0.6, 0, 0, 0], []))], "follows the aileron stick"),
        (["coach.switch=9", "simulator.quirks.eight_channels=true"], "only 8 channels"),
    ],
)
def test_a_switch_that_would_not_rescue_is_refused(hoverpilot, overrides, message):
    assert message in hoverpilot("fly", *JSBSIM, *overrides, status=2)


def switched(values, aileron=None):
    """Whether the switch on channel 5 is on, at each 20 ms."""
    switch, states = Switch(5), []
    for value, stick in zip(values, aileron or [0.5] * len(values), strict=True):
        switch.see([stick, 0.5, 0.6, 0.5, value], 0.02)
        states.append(switch.is_on)
    return states


def test_a_switch_ignores_glitches_its_centre_a_stick_and_being_left_on():
    assert switched([0] * 9 + [1] * 9).index(True) == 12
    assert not any(switched([0] * 9 + [1, 1] + [0] * 9))
    assert all(switched([0] * 9 + [1] * 9 + [0] + [1] * 9)[12:])
    assert not any(switched([0] * 9 + [0.49] * 9 + [0.51] * 9))
    assert not any(switched([1] * 20))
    assert switched([0.25] * 9 + [0.75] * 9)[-1]
    sweep = [0.5] * 9 + [1] * 9 + [0] * 9 + [1] * 9
    assert not any(switched(sweep, aileron=[1 - value for value in sweep]))


def test_doctor_shows_the_channels_that_come_in(hoverpilot):
    printed = hoverpilot("doctor", "simulator=emulator", radio((0.05, IDLE, []), (1, [0.6, 0, 0, 0], [6])))
    assert "ch5=0.5..0.8, ch6=0..1, ch7=0.5," in " ".join(printed.split())


@pytest.mark.parametrize(
    ("sticks", "hint"),
    [
        ((0.35, 0, 0.4, 0), r"Raise your throttle to 5\d% to take it"),
        ((0.35, 0, 0.7, 0), r"Lower your throttle to 5\d% to take it"),
        ((0.35, 0, 0.55, 0.8), "Centre your rudder to take it"),
        ((-0.6, 0, 0.55, 0), r"Hold \d\d% right aileron to take it"),
    ],
)
def test_it_does_not_hand_back_to_sticks_that_would_lose_it(sticks, hint):
    coach, _, _, warnings = coached(lambda *_: np.array([sticks]), 6)
    assert re.fullmatch(hint, warnings[-1])
    assert (coach.record.alone_s, coach.record.saves) == (0, 0)


def test_centred_sticks_get_their_turn_a_second_after_a_warning_that_gives_the_aileron():
    coach, _, _, warnings = coached(lambda sticks, _: sticks * (0, 1, 1, 1))
    assert coach.record.alone_s > 0
    turn = next(row for row, warning in enumerate(warnings) if warning.startswith("You have it"))
    assert all(
        warning.startswith("Get ready") for warning in warnings[turn - 98 : turn]
    )  # and a second's blend
    assert re.search(r"The hover needs (3\d|40)% right aileron", warnings[turn - 50])


def test_a_stick_that_never_moved_is_not_said_to_have_been_pushed(hoverpilot):
    printed = hoverpilot(
        "fly", "policy=coach", "simulator=emulator", radio((1, [0, 0, 0.65, 0], [])), "seconds=9"
    )
    assert "Most often after: too little " in printed


def test_a_catch_that_hits_the_ground_is_no_save_and_the_wreck_is_no_flight(hoverpilot):
    dive = "simulator.start={height_m:12,velocity_m_s:[0,0,15],attitude_deg:[0,-90,0]}"
    late = radio((0.3, [0, 0, 0.5, 0], []), (9, [0, 0, 0.5, 0], [7]))
    waits = ("simulator.quirks.reset_delay_s=60", "env.readiness.timeout_s=4")
    log = fly.Log()
    with pytest.raises(NotReady, match="you to climb above 3 m"):
        fly.fly(plan("fly", *JSBSIM, "coach.switch=7", dive, late, *waits, "out=out"), log)
    assert (log.flights, log.coach.record.lines()[2:]) == (1, ["Saves: 0", "Caught too late: 1"])


def test_a_real_tumble_is_one_flight():
    states = iter(captured_log("tumble-and-reset.csv.gz"))
    client = SimpleNamespace(connect=lambda: None, step=lambda _: next(states))
    env, lengths = RealFlightEnv(plan("fly", "policy=coach", "coach.switch=7").task, lambda: client), []
    with contextlib.suppress(RuntimeError):  # as the log runs out
        while True:
            lengths.append(len(list(fly_episode(env, Human()))))
    assert len(lengths) == 1
    assert lengths[0] > 50


def test_free_flight_goes_on_low_down_after_a_pause_with_the_persons_other_channels():
    radio = "simulator.transmitter=[{seconds:1,sticks:[0.78,0.1,0.6,0.05],switches_on:[6]}]"
    start = "simulator.start={height_m:3.2,attitude_deg:[0,90,0]}"
    free = ("env.readiness.restart=free", "env.readiness.open_air_m=3", "env.readiness.timeout_s=2")
    with emulated("floor=low", "outage_s=0.4", env=free, simulator=(radio, start)) as (env, emulator, _):
        env.reset()
        while env.current.state.altitude_m.item() > 2.8:
            env.step((0.78, 0.1, 0.6, 0.05))
        emulator.suffer("pause")
        assert env.step((0.78, 0.1, 0.6, 0.05))[4]["termination_reason"] == "paused"
        assert env.reset()[1]["state_summary"]["altitude_m"] == pytest.approx(2.8, abs=0.1)
        assert (env.client.channels.ch5, env.client.channels.ch6) == (pytest.approx(0.89), 1)

from pathlib import Path

import numpy as np
import pytest
from support import task

from hoverpilot import config
from hoverpilot.errors import ConfigError
from hoverpilot.flight.state import ACCELERATION, SPIN, VELOCITY
from hoverpilot.task.steering import Follower, Sticks
from hoverpilot.task.trajectory import LEAD_S, UP_TO_DOWN, Trajectory

DT = 0.02
MINE = "legs:\n  - {seconds: 3}\n  - {to_m: [1, 0, 0.5], seconds: 4}\n  - {spin_deg_s: -180, seconds: 6}\n"


def custom(content):
    Path("mine/routine").mkdir(parents=True, exist_ok=True)
    Path("mine/routine/mine.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return config.load_task(["routine=mine"], "mine").env.routine


def follow(routine, seconds=22, count=1):
    trajectory, rng = Trajectory(routine, count), np.random.default_rng(0)
    trajectory.begin(np.arange(count))
    rows = [trajectory.at(np.full(count, step * DT), rng) for step in range(round(seconds / DT) + 1)]
    return map(np.array, zip(*rows, strict=True))


def test_each_leg_starts_where_the_last_ended_and_the_last_is_held():
    offsets, motion = follow(custom(MINE))
    at = [round(seconds / DT) for seconds in (3, 5, 7, 12.9, 13.1, 22)]
    assert offsets[at, 0] == pytest.approx(np.outer([0, 0.5, 1, 1, 1, 1], [1, 0, 0.5]))
    assert np.degrees(motion[at, 0, SPIN]) == pytest.approx([0, 0, -180, -180, 0, 0])
    assert motion[at[1], 0, VELOCITY] == pytest.approx(np.array([1, 0, -0.5]) * 1.875 / 4)


@pytest.mark.parametrize("name", ["square", "circle", "climb", "random"])
def test_the_motion_is_the_paths_own_derivative(name):
    offsets, motion = follow(task(f"routine={name}").env.routine, count=3)
    velocity, lead = motion[..., VELOCITY], round(LEAD_S / DT)
    assert np.abs(velocity).max() > 0.5
    assert np.gradient(offsets * UP_TO_DOWN, DT, axis=0)[1:-1] == pytest.approx(velocity[1:-1], abs=2e-3)
    assert np.gradient(velocity, DT, axis=0)[lead:-1] == pytest.approx(
        motion[: -lead - 1, :, ACCELERATION], abs=0.04
    )


def test_the_circle_is_round_and_closes():
    offsets, _ = follow(task("routine=circle").env.routine)
    assert np.hypot(offsets[:, 0, 0] - 1, offsets[:, 0, 1]) == pytest.approx(1)
    assert (offsets[:, 0, 0].max(), *offsets[-1, 0]) == pytest.approx([2, 0, 0, 0], abs=1e-3)


def test_a_routine_from_notepad_is_the_same_routine():
    assert custom(("# 정사각형\n" + MINE).replace("\n", "\r\n").encode("utf-8-sig")) == custom(MINE)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[1, 0, 0.5]", "[5, 4, 0]", "leg 2 leaves the boundary"),
        ("[1, 0, 0.5]", "[0, 0, 4.5]", "leg 2 leaves the boundary"),
        ("[1, 0, 0.5]", "[0, 0, -1.8]", "leg 2 goes under the floor"),
        ("to_m: [1, 0, 0.5]", "around_m: [3.5, 0]", "leg 2 leaves the boundary"),
        ("[1, 0, 0.5]", "[1, 0, 0,5]", "leg 2: to_m"),
        ("seconds: 6", "seconds: 0", "leg 3: seconds"),
        ("seconds: 4", "seconds: 4,5", "leg 2: .*decimal comma"),
        ("spin_deg_s", "spin", "leg 3: spin: unknown key"),
        ("legs", "leg", "leg: unknown key"),
    ],
)
def test_a_bad_routine_is_refused_by_file_and_leg(old, new, message):
    with pytest.raises(ConfigError, match=rf"routine/mine\.yaml.*{message}"):
        custom(MINE.replace(old, new))


def test_the_trainers_own_floor_counts_too():
    custom(MINE.replace("0.5]", "-0.7]"))
    with pytest.raises(ConfigError, match=r"leg 2 goes under the floor.* 0\.64 m of room"):
        config.load_plan("fly", ["policy=pid", "routine=mine", "simulator=emulator"], "mine")


def test_a_stick_counts_once_it_has_been_centred_and_past_its_dead_band():
    sticks = Sticks(task("routine=transmitter").env.routine.transmitter)

    def read(*transmitter):
        velocity, spin = sticks.read(np.array(transmitter))
        return [*velocity, np.degrees(spin)]

    assert read(0, 0.09, 0, 0) == [0, 0, 0, 0]
    assert read(1, 0.55, 0, -1) == pytest.approx([0.4, -0.8, 0, 180])
    assert read(0, 0, 0.52, 0) == [0, 0, 0, 0]
    assert read(0, 0, 1, 0) == pytest.approx([0, 0, 0.5, 0])


@pytest.mark.parametrize("boundary", ["cylinder", "box"])
@pytest.mark.parametrize("velocity", [(0.8, 0.8, 0.5), (-0.8, 0, -0.5)])
def test_a_steered_target_stays_clear_of_every_edge(boundary, velocity):
    limits = task(f"env/boundary={boundary}").env.boundary
    follower = Follower(np.array([0, 0, 2.0]), limits)
    places = np.array([follower.go(np.array(velocity), 0, DT)[0] for _ in range(1500)])
    assert min(left.min() for _, left, _ in limits.edges(places[:, :2], places[:, 2])) > 1.3
    assert np.hypot(*places[-1, :2]) > 4
    assert places[:, 2].min() >= 1.7 - 1e-6

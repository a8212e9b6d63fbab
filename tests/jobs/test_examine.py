import numpy as np
import pytest
from support import SHORT_EXAM, plan, read

from hoverpilot.flight.logs import load_flights
from hoverpilot.plans import keys

MUTE = "simulator.quirks.flags_stuck=true"


def test_the_recovery_exam_lets_a_cold_motor_come_up_to_speed(trained, hoverpilot):
    short = ("episodes=2", "exam.duration_s=6", "exam.window_s=1")
    hoverpilot(
        "evaluate", f"policy={trained}", "exam=recovery", "simulator=emulator", MUTE, *short, "out=out"
    )
    assert read("out/metrics.json")["survival_rate"] == 1
    assert all(flight.states.tilt.max() > 0.15 for flight in load_flights("out"))


def test_each_episode_over_the_link_has_its_own_target_by_the_exams_seed(hoverpilot):
    def offsets(seed, out):
        hoverpilot(
            "evaluate", "policy=pid", "simulator=emulator", *SHORT_EXAM, "episodes=4", seed, f"out={out}"
        )
        return np.array([np.subtract(flight.target[:2], flight.centre) for flight in load_flights(out)])

    first = offsets("seed=0", "first")
    assert 0.1 < np.ptp(distances := np.hypot(*first.T)) < distances.max() <= 1
    assert offsets("seed=0", "again") == pytest.approx(first)
    assert offsets("seed=1", "other") != pytest.approx(first)
    old, new = (
        plan("evaluate", "policy=pid", "simulator=emulator", *one) for one in (["exam.target_offset_m=0"], [])
    )
    assert keys.exam(old.to_tree()) != keys.exam(new.to_tree())


def test_an_exam_with_no_socket_is_the_same_flight_as_over_one(hoverpilot):
    exam = ("policy=generalist", "simulator=emulator", "simulator.physics=jsbsim", *SHORT_EXAM)
    hoverpilot("evaluate", *exam, "out=direct")
    hoverpilot("evaluate", *exam, "simulator.quirks.three_digit_exponents=true", "out=socket")
    assert read("direct/metrics.json") == read("socket/metrics.json")

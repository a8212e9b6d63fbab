from support import read

from hoverpilot.flight.logs import load_flights

MUTE = "simulator.quirks.flags_stuck=true"


def test_the_recovery_exam_lets_a_cold_motor_come_up_to_speed(trained, hoverpilot):
    short = ("episodes=2", "exam.duration_s=6", "exam.window_s=1")
    hoverpilot(
        "evaluate", f"policy={trained}", "exam=recovery", "simulator=emulator", MUTE, *short, "out=out"
    )
    assert read("out/metrics.json")["survival_rate"] == 1
    assert all(flight.states.tilt.max() > 0.15 for flight in load_flights("out"))

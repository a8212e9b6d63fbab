import bisect

import numpy as np
import pytest

from hoverpilot.envs.pacer import Pacer

EVEN = np.arange(2500) * 0.008
UNEVEN = np.random.default_rng(0).uniform(0.004, 0.012, 2500).cumsum()


def pace(times, appear, speed=1.0, oversleep=1e-4):
    """Polls for each step, and how long its frame had been waiting, on a simulated wall clock."""
    pacer, now, frame, due, steps = Pacer(), appear[0], 0, times[0], []
    while frame < len(times) - 20:
        due, polls = max(due + 0.02, times[frame] + 1e-3), 0
        pacer.begin_step()
        while True:
            before, frame = frame, bisect.bisect_right(appear, now) - 1
            pacer.see(times[frame], speed, now)
            now, polls = now + 3e-4, polls + 1
            if times[frame] > due - 1e-6:
                break
            if frame == before:
                now += pacer.sleep_s(due, now) + oversleep
        steps.append((polls, now - appear[bisect.bisect_left(times, due - 1e-6)]))
    return np.array(steps[50:]).T


@pytest.mark.parametrize("speed", [1.0, 2.0])
def test_on_even_frames_most_steps_send_once_and_poll_once(speed):
    polls, waited_s = pace(EVEN, EVEN / speed, speed)
    assert np.median(polls) == 2
    assert waited_s.max() < 0.002


@pytest.mark.parametrize(
    ("times", "appear", "oversleep"),
    [
        (UNEVEN, UNEVEN, 1e-4),
        (EVEN, EVEN, 1e-3),
        (EVEN, EVEN * 1.2, 1e-4),
        (EVEN, EVEN + 0.5 * (EVEN > 5), 1e-4),
        (EVEN, EVEN + 0.007 * (np.arange(2500) % 500 == 0), 1e-4),
    ],
    ids=["uneven frames", "a coarse timer", "a slow simulator", "a pause", "frames held up"],
)
def test_no_delay_builds_up(times, appear, oversleep):
    _, waited_s = pace(times, appear, oversleep=oversleep)
    assert waited_s.mean() < 0.002
    assert waited_s.max() < 0.008

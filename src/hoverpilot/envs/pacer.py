"""When to poll for the frame that ends a step. The caller reads the clock and does the sleeping."""

import math

POLL_S = 0.001
LONGEST_FRAME_S = 0.01
CREEP_S = 0.0002  # how much earlier to try after a first poll that was in time


def too_slow(frame_s: float, rate_hz: float) -> str | None:
    """The one rule for frame rates: each step needs a frame of its own."""
    if frame_s * rate_hz <= 1.02:
        return None
    return (
        f"RealFlight runs at {1 / frame_s:.0f} Hz, and the pilot needs {rate_hz:g}, so it will fly worse. "
        "Lower RealFlight's graphics quality, and close other programs."
    )


class Pacer:
    """Learns when frames appear on the wall clock, so that most steps sleep once and poll once."""

    def __init__(self) -> None:
        self.frame_s = math.inf  # the shortest seen
        self._time_s = -math.inf  # physics time of the newest frame
        self._appeared_at = math.inf  # and the wall time by which it was there
        self._speed = 1.0
        self._sleeps = 0

    def see(self, time_s: float, speed: float, asked_at: float) -> None:
        """A poll that was sent at `asked_at` brought the frame of `time_s`."""
        if not (passed_s := time_s - self._time_s):
            return
        self._speed = max(speed, 1.0)
        if passed_s > 0:
            self.frame_s = min(self.frame_s, passed_s)
        # A frame that is there at the first try may have been there for long; one that we polled for is new.
        expected_at = self._appeared_at + passed_s / self._speed - CREEP_S
        self._appeared_at = asked_at if self._sleeps > 1 or passed_s < 0 else min(expected_at, asked_at)
        self._time_s = time_s

    def begin_step(self) -> None:
        self._sleeps = 0

    def sleep_s(self, due_s: float, now: float) -> float:
        """How long until the first frame from `due_s` on should appear."""
        self._sleeps += 1
        frame_s = min(self.frame_s, LONGEST_FRAME_S)  # a guess that is too short only costs a poll
        frames = math.ceil((due_s - self._time_s) / frame_s - 1e-3)
        return max(POLL_S, self._appeared_at + frames * frame_s / self._speed - CREEP_S - now)

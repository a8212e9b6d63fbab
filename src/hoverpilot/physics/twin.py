"""A batch of twin aircraft. The ground is at down = 0, and nothing here collides with it."""

import numpy as np

from hoverpilot.flight import Batch, FlightState
from hoverpilot.physics import kernel
from hoverpilot.physics.aircraft import PARAMETERS
from hoverpilot.physics.starts import BODY, Starts

RELEASE_S = 3.0
_RELEASE_STEP_S = 0.06


class Twin:
    def __init__(self, count: int) -> None:
        self.bodies = np.zeros(count, dtype=BODY)
        self.aircraft = np.zeros(count, dtype=PARAMETERS)
        self._queues = np.zeros((count, kernel.QUEUE), dtype=kernel.COMMAND)

    def place(self, rows: np.ndarray, starts: Starts, sticks: Batch) -> None:
        """Replace the aircraft in `rows`, with their servos and motors already following `sticks`."""
        # As bytes: NumPy copies records field by field, which is many times slower.
        for mine, new in ((self.bodies, starts.bodies), (self.aircraft, starts.aircraft)):
            mine.view(f"V{mine.itemsize}")[rows] = new.view(f"V{new.itemsize}")
        kernel.settle(self.bodies, self.aircraft, self._queues, rows, sticks)

    def advance(self, sticks: Batch, dt: float, rng: np.random.Generator) -> None:
        noise = rng.random((len(self.bodies), 4))
        kernel.advance(self.bodies, self.aircraft, self._queues, np.ascontiguousarray(sticks), noise, dt)

    def halt(self, rows: np.ndarray) -> None:
        """Stop aircraft whose flight is over, before their numbers run away."""
        self.bodies["velocity"][rows] = self.bodies["rates"][rows] = 0.0

    def state(self) -> FlightState:
        bodies = self.bodies
        position = bodies["position"].copy()
        return FlightState(
            time_s=bodies["time_s"].copy(),
            position=position,
            velocity=bodies["velocity"].copy(),
            quaternion=bodies["quaternion"].copy(),
            rates=bodies["rates"].copy(),
            altitude_m=-position[:, 2],
            lost_components=np.zeros(len(bodies), dtype=bool),
        )


def release(starts: Starts, sticks: Batch, max_tilt: Batch, rng: np.random.Generator) -> None:
    """Move `starts` on to where holding `sticks` leaves them at their `max_tilt`, or after RELEASE_S."""
    twin, toppling = Twin(len(starts)), np.ones(len(starts), dtype=bool)
    twin.place(np.arange(len(starts)), starts, sticks)
    for _ in range(round(RELEASE_S / _RELEASE_STEP_S)):
        twin.advance(sticks, _RELEASE_STEP_S, rng)
        for name in ("position", "velocity", "quaternion", "rates"):
            starts.bodies[name][toppling] = twin.bodies[name][toppling]
        toppling &= twin.state().tilt < max_tilt
        if not toppling.any():
            break

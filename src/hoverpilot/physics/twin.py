"""A batch of twin aircraft. The ground is at down = 0, and nothing here collides with it."""

import numpy as np

from hoverpilot.flight import Batch, FlightState
from hoverpilot.physics import kernel
from hoverpilot.physics.aircraft import PARAMETERS
from hoverpilot.physics.starts import BODY, Starts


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

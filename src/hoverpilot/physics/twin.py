"""A batch of twin aircraft. The ground is at down = 0, and nothing here collides with it."""

import numpy as np

from hoverpilot.flight import Batch, FlightState
from hoverpilot.physics import kernel
from hoverpilot.physics.aircraft import PARAMETERS
from hoverpilot.physics.starts import BODY, Starts

RELEASE_S = 3.0
_RELEASE_STEP_S = 0.06
_MOTION = slice(1, 14)  # of a body's numbers: position, velocity, quaternion and rates


class Twin:
    def __init__(self, count: int) -> None:
        self.bodies = np.zeros(count, dtype=BODY)
        self.aircraft = np.zeros(count, dtype=PARAMETERS)
        self._queues = np.zeros((-(-count // kernel.LANES), kernel.QUEUE), dtype=kernel.COMMAND)
        self._newest = 0  # of the commands in each queue
        self._dt, self._no_noise = np.zeros(count), np.zeros((count, 4))
        self._make_views()

    def _make_views(self) -> None:
        self._tables = _numbers(self.bodies), _numbers(self.aircraft)
        block = np.zeros(1, dtype=kernel.BLOCK)
        self._block = block, block.view(float)

    def __setstate__(self, state: dict[str, object]) -> None:
        """A copy of a view no longer shares its array's memory."""
        vars(self).update(state)
        self._make_views()

    def place(self, rows: np.ndarray, starts: Starts, sticks: Batch) -> None:
        """Replace the aircraft in `rows`, with their servos and motors already following `sticks`."""
        for mine, new in zip(self._tables, (starts.bodies, starts.aircraft), strict=True):
            mine[rows] = _numbers(new)  # NumPy copies records field by field, which is many times slower
        sticks = np.ascontiguousarray(sticks)
        kernel.settle(self.bodies, self.aircraft, self._queues, self._newest, rows, sticks)

    def advance(
        self, sticks: Batch, dt: float | Batch, rng: np.random.Generator | None = None, *, move: bool = True
    ) -> None:
        """`rng` is for gusts and jitter. Without `move`, only the servos and the motors do."""
        noise = self._no_noise if rng is None else rng.random((len(self.bodies), 4))
        self._newest, self._dt[:] = (self._newest + 1) % kernel.QUEUE, dt
        sticks = np.ascontiguousarray(sticks)
        kernel.advance(*self._tables, self._queues, self._newest, *self._block, sticks, noise, self._dt, move)

    def halt(self, rows: np.ndarray) -> None:
        """Stop aircraft whose flight is over, before their numbers run away."""
        self.bodies["velocity"][rows] = self.bodies["rates"][rows] = 0.0

    def state(self) -> FlightState:
        # Column by column in memory, where NumPy works on (n, 3) several times faster.
        values = self._tables[0][:, : _MOTION.stop].copy(order="F")
        position, velocity = values[:, 1:4], values[:, 4:7]
        quaternion, rates = values[:, 7:11], values[:, 11:]
        whole = np.zeros(len(values), dtype=bool)
        return FlightState(values[:, 0], position, velocity, quaternion, rates, -position[:, 2], whole)


def _numbers(records: np.ndarray) -> Batch:
    return records.view(float).reshape(len(records), records.itemsize // 8)


def release(starts: Starts, sticks: Batch, max_tilt: Batch, rng: np.random.Generator) -> None:
    """Move `starts` on to where holding `sticks` leaves them at their `max_tilt`, or after RELEASE_S."""
    twin, toppling = Twin(len(starts)), np.ones(len(starts), dtype=bool)
    twin.place(np.arange(len(starts)), starts, sticks)
    flown, kept, lowest = _numbers(twin.bodies), _numbers(starts.bodies), np.cos(max_tilt)
    for _ in range(round(RELEASE_S / _RELEASE_STEP_S)):
        twin.advance(sticks, _RELEASE_STEP_S, rng)
        kept[toppling, _MOTION] = flown[toppling, _MOTION]
        w, x, y, z = twin.bodies["quaternion"].T
        toppling &= 2 * (w * y - x * z) > lowest
        if not toppling.any():
            break

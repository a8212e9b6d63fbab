"""One unbroken flight."""

from dataclasses import dataclass

from hoverpilot.flight.frames import Batch
from hoverpilot.flight.state import FlightState, Target


@dataclass(frozen=True)
class Flight:
    """Row 0 is the start. `actions[i]` is what led from `states[i - 1]` to `states[i]`."""

    states: FlightState
    actions: Batch
    target: Target
    centre: tuple[float, float]  # of the boundary: north, east
    rate_hz: float
    termination_reason: str | None = None
    terminated: bool = False

    def __len__(self) -> int:
        return len(self.states)

    @property
    def elapsed_s(self) -> Batch:
        return self.states.time_s - self.states.time_s[0]

    @property
    def duration_s(self) -> float:
        return float(self.elapsed_s[-1])

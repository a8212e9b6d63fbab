"""A ladder makes one condition harder from each episode of an exam to the next, so it has no ceiling."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from hoverpilot.common.validation import NonNegative, Positive
from hoverpilot.flight import Batch, frames
from hoverpilot.physics.aircraft import MAX_DELAY_S
from hoverpilot.physics.starts import Starts


@dataclass(frozen=True)
class Ladder:
    condition: Literal["wind_m_s", "speed_m_s", "offset_m", "tilt_deg", "spin_deg_s", "extra_delay_s"]
    high: Positive
    low: NonNegative = 0.0

    def __post_init__(self) -> None:
        if self.low >= self.high:
            raise ValueError("low must be under high")
        if self.condition == "extra_delay_s" and self.high > MAX_DELAY_S:
            raise ValueError(f"the twin can delay the sticks by at most {MAX_DELAY_S} s")

    def levels(self, episodes: int) -> Batch:
        """Returns each episode's level: the midpoints of equal steps from `low` to `high`."""
        return self.low + (self.high - self.low) * (np.arange(episodes) + 0.5) / episodes

    def limit(self, success_rate: float) -> float:
        """Returns the hardest level that a pilot passes, estimated from its success rate on the ladder."""
        return self.low + (self.high - self.low) * success_rate

    def apply(self, starts: Starts, levels: Batch, gust_ratio: float) -> None:
        """Adds each episode's level to its start. Headings are random, so one direction stands for all."""
        bodies = starts.bodies
        match self.condition:
            case "wind_m_s":
                bodies["wind"][:, 0] += levels
                bodies["gust_m_s"] += gust_ratio * levels
            case "speed_m_s":
                bodies["velocity"][:, 0] += levels
            case "offset_m":
                bodies["position"][:, 0] += levels
            case "tilt_deg":
                about_east = frames.from_rotation_vector(np.outer(np.radians(levels), (0.0, 1.0, 0.0)))
                bodies["quaternion"] = frames.multiply(about_east, bodies["quaternion"])
            case "spin_deg_s":
                bodies["rates"][:, 0] += np.radians(levels) * np.resize((1, -1), len(levels))
            case "extra_delay_s":
                starts.aircraft["delay_s"] += levels

"""What a flight earns under a reward design."""

import math
from dataclasses import dataclass

import numpy as np

from hoverpilot.flight import GRAVITY, Batch
from hoverpilot.flight.flight import Flight
from hoverpilot.task import RewardConfig, Step, compute_reward

SPOOL_DOWN_S = 0.1


@dataclass(frozen=True)
class Earnings:
    """The rewards that a flight earns, with one row for each step after its start."""

    flight: Flight
    reward: Batch
    terms: dict[str, Batch]  # signed as they count towards the reward
    running: Batch  # the reward without any terminal term

    @classmethod
    def of(cls, flight: Flight, design: RewardConfig) -> "Earnings":
        breakdown = compute_reward(Step.replay(flight)[1:], design)
        failures = np.flatnonzero(breakdown.termination.terminated)
        end = failures[0] + 1 if len(failures) else None  # the design may have a tighter boundary
        terms = {name: values[:end] for name, values in design.signed(breakdown).items()}
        reward = breakdown.reward[:end]
        return cls(flight, reward, terms, reward - sum(terms[name] for name in design.of_kind("terminal")))

    @property
    def ended(self) -> bool:
        return self.flight.terminated or len(self.reward) < len(self.flight) - 1

    def discounted(self, gamma: float) -> float:
        """Returns the discounted return. A truncated flight is assumed to go on as in its last second."""
        value = float(self.reward @ gamma ** np.arange(len(self.reward)))
        if self.ended or gamma == 1:
            return value
        last_second = self.reward[-round(self.flight.rate_hz) :]
        return value + gamma ** len(self.reward) * float(last_second.mean()) / (1 - gamma)

    def if_it_dived(self, design: RewardConfig, gamma: float) -> tuple[float, float]:
        """The return for closing the throttle at the start, and the discount on its terminal penalty."""
        drop_m = max(self.flight.states.altitude_m[0] - design.boundary.min_altitude_m, 0.0)
        steps = math.ceil((SPOOL_DOWN_S + math.sqrt(2 * drop_m / GRAVITY)) * self.flight.rate_hz)
        falling = np.resize(self.running, steps) @ gamma ** np.arange(steps)
        crash = sum(design.terms[name].weight for name in design.of_kind("terminal"))
        return float(falling + gamma**steps * crash), gamma**steps

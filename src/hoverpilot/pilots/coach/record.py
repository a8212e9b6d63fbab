"""What the coach tells a person at the end."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from hoverpilot.flight import Batch

# For each stick: too little of it, and too much.
MISTAKES = (
    ("left aileron", "right aileron"),
    ("up elevator", "down elevator"),
    ("too little throttle", "too much throttle"),
    ("left rudder", "right rudder"),
)


@dataclass
class Record:
    flown_s: float = 0.0
    alone_s: float = 0.0
    longest_s: float = 0.0  # of a hover with no help
    saves: int = 0
    mistakes: Counter[str] = field(default_factory=Counter)

    def add_step(self, dt: float, alone: NDArray[np.bool_], hovered_s: Batch) -> None:
        self.flown_s += dt * len(alone)
        self.alone_s += dt * int(alone.sum())
        self.longest_s = max(self.longest_s, float(hovered_s.max()))

    def add_mistake(self, stick: int, too_much: bool) -> None:
        self.mistakes[MISTAKES[stick][too_much]] += 1

    def lines(self) -> list[str]:
        lines = [
            f"Longest hover unaided: {self.longest_s:.1f} s",
            f"Flown alone: {self.alone_s / max(self.flown_s, 1e-9):.0%} of the time",
            f"Saves: {self.saves}",
        ]
        for mistake, count in self.mistakes.most_common(1):
            lines.append(f"Most often after: {mistake} ({count} of {self.saves})")
        return lines

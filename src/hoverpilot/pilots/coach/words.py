"""What the coach says about sticks. Each is in the aircraft's own sense, whichever way its servo turns."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from hoverpilot.flight import CONTROLS, Batch
from hoverpilot.flight.state import AILERON, THROTTLE

_SIDES = (("left", "right"), ("back", "forward"), ("too little", "too much"), ("left", "right"))
WORTH_HOLDING = 0.15


def mistake(stick: int, off: float, held: float) -> str:
    """`off` is the person's stick less the hover's. An aileron short of its trim was only left out."""
    if stick == AILERON and held * off <= 0:
        return f"too little {_side(stick, -off)}"
    return _side(stick, off)


def why_it_stepped_in(danger: int, is_sinking: bool, mistake: str | None) -> str:
    """`danger` is the worst one's place among the `Dangers`."""
    height = "sinking to the floor" if is_sinking else "climbing too high"
    what = ("spinning too fast", "leaning or drifting away", height)[danger]
    return f": it was {what}" + (f", after {mistake}" if mistake else "")


def to_move(stick: int, held: float, hover: float) -> str:
    if stick == THROTTLE:
        return f"{'Raise' if held < hover else 'Lower'} your throttle to {hover:.0%} to take it"
    if abs(hover) < WORTH_HOLDING:
        return f"Centre your {CONTROLS[stick]} to take it"
    return f"Hold {_about(stick, hover)} to take it"


def aileron_needed(held: float, hover: float) -> str:
    """Against the propeller's torque, unless the person holds over half of that already."""
    is_missing = abs(hover) > WORTH_HOLDING and held / hover < 0.5
    return f". The hover needs {_about(AILERON, hover)}" if is_missing else ""


def _about(stick: int, value: float) -> str:
    return f"{5 * round(20 * abs(value))}% {_side(stick, value)}"


def _side(stick: int, value: float) -> str:
    return f"{_SIDES[stick][bool(value > 0)]} {CONTROLS[stick]}"


@dataclass
class Record:
    """What the coach tells a person at the end."""

    flown_s: float = 0.0
    alone_s: float = 0.0
    longest_s: float = 0.0  # of a hover with no help
    saves: int = 0
    too_late: int = 0  # catches that ended in a crash
    mistakes: Counter[str] = field(default_factory=Counter)

    def add_step(self, dt: float, alone: NDArray[np.bool_], hovered_s: Batch) -> None:
        self.flown_s += dt * len(alone)
        self.alone_s += dt * int(alone.sum())
        self.longest_s = max(self.longest_s, float(hovered_s.max()))

    def lines(self) -> list[str]:
        lines = [
            f"Longest hover unaided: {self.longest_s:.1f} s",
            f"Flown alone: {self.alone_s / max(self.flown_s, 1e-9):.0%} of the time",
            f"Saves: {self.saves}",
        ]
        if self.too_late:
            lines.append(f"Caught too late: {self.too_late}")
        for name, count in self.mistakes.most_common(1):
            lines.append(f"Most often after: {name} ({count} of {self.saves + self.too_late})")
        return lines

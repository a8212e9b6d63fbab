"""What receiver channels 5 to 12 carry. A model may have servos on them, so their default is the centre."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Literal

from hoverpilot.common.validation import Fraction
from hoverpilot.flight import CONTROLS

CENTRE = 0.5
Copy = Literal["aileron", "elevator", "throttle", "rudder", "-aileron", "-elevator", "-throttle", "-rudder"]
Source = Fraction | Copy


@dataclass(frozen=True)
class Channels:
    """Each is a constant from 0 to 1, or a copy of a stick, which a leading minus reverses."""

    ch5: Source = CENTRE
    ch6: Source = CENTRE
    ch7: Source = CENTRE
    ch8: Source = CENTRE
    ch9: Source = CENTRE
    ch10: Source = CENTRE
    ch11: Source = CENTRE
    ch12: Source = CENTRE

    def values(self, sticks: Sequence[float]) -> list[float]:
        """For these values of the first four channels."""
        copies: dict[str, float] = dict(zip(CONTROLS, sticks, strict=True))
        copies |= {f"-{name}": 1 - value for name, value in copies.items()}
        sources = (getattr(self, name) for name in NAMES)
        return [copies[source] if isinstance(source, str) else source for source in sources]

    def following(self, transmitter: Sequence[float]) -> "Channels":
        """Those that rest at the centre take their values from `transmitter`, which is all its channels."""
        theirs = zip(NAMES, transmitter[len(CONTROLS) :], strict=False)
        followed = {name: min(max(value, 0), 1) for name, value in theirs if getattr(self, name) == CENTRE}
        return replace(self, **followed)


NAMES = tuple(field.name for field in fields(Channels))
CENTRED = Channels()

"""A radio's expo, which softens a stick around its centre."""

from typing import Any

from hoverpilot.flight import Batch


def deflection_for(stick: Any, expo: Any) -> Any:
    """For numbers or arrays. The kernel compiles this: after an edit, delete physics/__pycache__."""
    return stick * (1 - expo + expo * stick * stick)


def stick_for(deflection: Batch, expo: Batch) -> Batch:
    """The inverse, by Newton's method."""
    stick = deflection
    for _ in range(6):
        slope = 1 - expo + 3 * expo * stick**2 + 1e-9
        stick = stick - (deflection_for(stick, expo) - deflection) / slope
    return stick.clip(-1, 1)

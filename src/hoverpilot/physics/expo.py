"""From a stick to its effect: a radio's expo softens the centre, and a stall weakens the ends."""

from typing import Any

from hoverpilot.flight import Batch


def deflection_for(stick: Any, expo: Any) -> Any:
    """For numbers or arrays. The kernel compiles this: after an edit, delete physics/__pycache__."""
    return stick * (1 - expo + expo * stick * stick)


def after_stall(deflection: Any, stall: Any) -> Any:
    """The effect of a deflection on a tail that stalls. The kernel compiles this too."""
    return deflection / (1 + stall * deflection * deflection)


def stick_for(deflection: Batch, expo: Batch) -> Batch:
    """The inverse of `deflection_for`, by Newton's method."""
    stick = deflection
    for _ in range(6):
        slope = 1 - expo + 3 * expo * stick**2 + 1e-9
        stick = stick - (deflection_for(stick, expo) - deflection) / slope
    return stick.clip(-1, 1)

"""Between the aircraft's four sticks and what a learner sees."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from hoverpilot.flight import CONTROLS, Batch, Control
from hoverpilot.flight.state import ACTION_HIGH, ACTION_LOW, THROTTLE


def to_unit(actions: Batch) -> Batch:
    """Stretch the throttle to -1..1, like the surfaces."""
    unit = actions.copy()
    unit[..., THROTTLE] = 2 * unit[..., THROTTLE] - 1
    return unit


def clip_action(action: ArrayLike, shape: tuple[int, ...]) -> Batch:
    values = np.asarray(action, dtype=float)
    if values.shape != shape:
        raise ValueError(f"An action has shape {shape}, ending in {', '.join(CONTROLS)}; got {values.shape}.")
    if np.isnan(values).any():
        raise ValueError("The action holds NaN.")
    return np.minimum(np.maximum(values, ACTION_LOW), ACTION_HIGH)


@dataclass(frozen=True)
class Controls:
    """Which sticks the pilot moves, and the trim at which the others are held."""

    active: tuple[Control, ...]
    trim: tuple[float, float, float, float]

    @cached_property
    def mask(self) -> np.ndarray:
        return np.array([name in self.active for name in CONTROLS])

    def hold_inactive(self, actions: Batch) -> Batch:
        return actions if len(self.active) == len(CONTROLS) else np.where(self.mask, actions, self.trim)

    def from_learner(self, unit: Batch) -> Batch:
        """(n, active) in -1..1 to (n, 4) sticks."""
        actions = np.zeros((len(unit), len(CONTROLS)))
        actions[:, self.mask] = unit
        actions[:, THROTTLE] = (actions[:, THROTTLE] + 1) / 2
        return self.hold_inactive(actions)

    @property
    def learner_trim(self) -> Batch:
        return to_unit(np.array(self.trim))[self.mask]

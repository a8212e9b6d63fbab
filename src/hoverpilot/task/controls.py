"""Between the aircraft's four sticks and what a learner sees."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hoverpilot.flight import CONTROLS, Batch, Control
from hoverpilot.flight.state import ACTION_HIGH, ACTION_LOW

_CENTRE, _TRAVEL = (ACTION_HIGH + ACTION_LOW) / 2, (ACTION_HIGH - ACTION_LOW) / 2


def to_unit(actions: Batch) -> Batch:
    """Stretch the throttle to -1..1, like the surfaces."""
    return (actions - _CENTRE) / _TRAVEL


def clip_action(action: ArrayLike, shape: tuple[int, ...]) -> Batch:
    values = np.asarray(action, dtype=float, order="F")
    if values.shape != shape:
        raise ValueError(f"An action has shape {shape}, ending in {', '.join(CONTROLS)}; got {values.shape}.")
    if np.count_nonzero(np.isnan(values)):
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

    def from_learner(self, unit: Batch, xp: Any = np) -> Batch:
        """(..., active) in -1..1 to (..., 4) sticks."""
        travel, centre = (xp.asarray(one, dtype=unit.dtype) for one in (self._travel, self._centre))
        return xp.matmul(unit, travel) + centre

    @cached_property
    def _travel(self) -> Batch:
        return np.diag(_TRAVEL)[self.mask]

    @cached_property
    def _centre(self) -> Batch:
        return self.hold_inactive(_CENTRE)

    @property
    def learner_trim(self) -> Batch:
        return to_unit(np.array(self.trim))[self.mask]

"""Whatever moves the sticks: saved policies, the PID pilot and the user's own. No PyTorch."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from hoverpilot.flight import Batch
from hoverpilot.task import Step

__all__ = ["Pilot"]
Rows = NDArray[np.bool_] | None


class Pilot(Protocol):
    def reset(self, rows: Rows = None) -> None:
        """A new episode is about to begin, for every aircraft or for those in the mask `rows`."""

    def act(self, step: Step) -> Batch:
        """(n, 4) sticks, within the action space."""

"""Whatever moves the sticks: the PID pilot, saved policies, and the learner that makes them."""

from typing import Protocol

from hoverpilot.flight import Batch
from hoverpilot.task import Step


class Pilot(Protocol):
    def reset(self) -> None:
        """A new episode is about to begin."""

    def act(self, step: Step) -> Batch:
        """(n, 4) sticks, within the action space."""

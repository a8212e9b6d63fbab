"""The user, through their own transmitter."""

from hoverpilot.errors import ConfigError
from hoverpilot.flight import Batch
from hoverpilot.pilots import Rows
from hoverpilot.task import Step


class Human:
    def reset(self, rows: Rows = None) -> None:
        """People keep their own memory."""

    def act(self, step: Step) -> Batch:
        if step.transmitter is None:
            raise ConfigError("The twin has no transmitter. Use simulator=realflight.")
        return step.transmitter

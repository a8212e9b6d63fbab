"""A client that calls the emulator with no socket. It flies the same flights in about half the time."""

from hoverpilot.emulator.realflight import Emulator
from hoverpilot.emulator.settings import EmulatorConfig
from hoverpilot.link import Channels, FlightAxisState, RFControlAction

DECIMALS = 6  # of a channel's value on the wire


class DirectClient:
    def __init__(self, emulator: Emulator, channels: Channels) -> None:
        self._emulator, self._channels = emulator, channels
        self._action: RFControlAction | None = None
        self._driven: dict[int, float] = {}

    def connect(self) -> None:
        self._emulator.inject()

    def step(self, action: RFControlAction | None = None) -> FlightAxisState:
        if action is not self._action:
            values = action.to_channels(self._channels) if action else ()
            self._action, self._driven = action, {n: round(one, DECIMALS) for n, one in enumerate(values)}
        return self._emulator.exchange(self._driven)

    def reset_aircraft(self) -> None:
        self._emulator.press_reset()

    def close(self) -> None:
        """There is no transmitter to give back."""


def needs_a_socket(config: EmulatorConfig) -> bool:
    """Whether the emulator runs on the wall clock, or has a quirk that shows only on the wire."""
    quirks = config.quirks
    mishaps = quirks.pause_every_s, quirks.restart_every_s, quirks.drop_every_s, quirks.hang_every_s
    of_the_wire = quirks.split_replies, quirks.three_digit_exponents, quirks.stale_injection
    return config.clock != "lockstep" or any((*mishaps, *of_the_wire))

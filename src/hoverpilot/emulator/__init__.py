"""A RealFlight Link server with the Hover Trainer's life cycle, and RealFlight's known quirks."""

from hoverpilot.emulator.realflight import Emulator
from hoverpilot.emulator.server import LinkServer
from hoverpilot.emulator.settings import EmulatorConfig, Quirks

__all__ = ["Emulator", "EmulatorConfig", "LinkServer", "Quirks"]

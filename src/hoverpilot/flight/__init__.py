"""The one description of an aircraft's state, and flights made of it."""

from hoverpilot.flight.state import CONTROLS, GRAVITY, Batch, Control, FlightState, Target

__all__ = ["CONTROLS", "GRAVITY", "Batch", "Control", "FlightState", "Target"]

"""Between the Link's types and Gymnasium's arrays."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hoverpilot.link import FlightAxisState, RFControlAction
from hoverpilot.task import Step, features
from hoverpilot.task.controls import clip_action


def gym_action_to_rf_action(action: ArrayLike) -> RFControlAction:
    """[aileron, elevator, throttle, rudder], clipped. NaN is an error."""
    return RFControlAction(*clip_action(action, (4,)).tolist())


def state_to_observation(state: FlightAxisState, target: ArrayLike | None = None) -> NDArray[np.float32]:
    """The 12 `classic` values. `target` is a `Target`; without one, x and y are RealFlight's own."""
    step = Step.start(state.to_flight_state(), (0, 0, 0) if target is None else target)
    return np.concatenate([feature(step)[0] for feature in features.CLASSIC], dtype=np.float32)

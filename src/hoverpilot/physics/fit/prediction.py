"""What the twin predicts for stretches of flight, and how far that is from what was flown."""

import numpy as np

from hoverpilot.flight import Batch, frames
from hoverpilot.physics.aircraft import Parameters, as_records
from hoverpilot.physics.fit.segments import Segments
from hoverpilot.physics.starts import Starts
from hoverpilot.physics.twin import Twin

_SCALES = np.repeat([0.05, 0.05, 0.02], 3)  # errors that count alike: m/s, rad/s, rad
_COMPARED_EVERY = 5  # steps; neighbours say the same


def scaled_misses(parameters: Parameters, segments: Segments) -> Batch:
    """What a fit makes small."""
    compared = slice(None, None, -_COMPARED_EVERY)
    misses = _misses(predict(parameters, segments)[:, compared], segments.flown[:, compared])
    return (misses / _SCALES).ravel()


def predict(parameters: Parameters, segments: Segments) -> Batch:
    """(segments, horizon, 10): velocity, rates and quaternion. The lead only brings the servos up to date."""
    twin, count = Twin(len(segments)), len(segments)
    starts = Starts(segments.starts, as_records(parameters, count))
    twin.place(np.arange(count), starts, segments.sticks[:, 0])
    predicted = np.empty(segments.flown.shape)
    for step in range(-segments.lead, segments.flown.shape[1]):
        column = segments.lead + step
        twin.bodies["wind"] = segments.wind[:, max(step, 0)]
        twin.advance(segments.sticks[:, column], segments.dts[:, column], move=step >= 0)
        if step >= 0:
            parts = [twin.bodies[name] for name in ("velocity", "rates", "quaternion")]
            np.concatenate(parts, axis=1, out=predicted[:, step])
    return np.nan_to_num(predicted).clip(-1e3, 1e3)


def rms_errors(predicted: Batch, segments: Segments) -> dict[str, float]:
    """At the end of the horizon."""
    misses = _misses(predicted[:, -1:], segments.flown[:, -1:]).reshape(-1, 3, 3)
    velocity, rates, attitude = np.sqrt(np.mean(np.sum(misses**2, axis=2), axis=0)).tolist()
    return {
        "velocity_rms_m_s": velocity,
        "rate_rms_deg_s": np.degrees(rates).item(),
        "attitude_rms_deg": np.degrees(attitude).item(),
    }


def _misses(predicted: Batch, flown: Batch) -> Batch:
    """(segments, steps, 9): velocity, rates, and the small rotation from flown to predicted."""
    angle = frames.turn_between(flown[..., 6:].reshape(-1, 4), predicted[..., 6:].reshape(-1, 4))
    return np.concatenate([predicted[..., :6] - flown[..., :6], angle.reshape(*flown.shape[:2], 3)], axis=2)

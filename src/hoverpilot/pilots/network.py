"""A policy's layers. They are written once, for NumPy, PyTorch or ONNX, whichever `xp` is."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

Array = Any  # of `xp`, with a row for each aircraft
ACTIVATIONS: dict[str, Callable[[Any, Array], Array]] = {
    "Tanh": lambda xp, x: xp.tanh(x),
    "ReLU": lambda xp, x: xp.maximum(x, 0),
    "ELU": lambda xp, x: xp.where(x > 0, x, xp.exp(xp.minimum(x, 0)) - 1),
    "SiLU": lambda xp, x: x * sigmoid(xp, x),
}
BODY_AXES, HEIGHT = "BodyAxes", "BodyAxes.height_m"  # a fixed first layer, and its one weight: the target's
NORMALIZE, STATISTICS = "Normalize", ("Normalize.mean", "Normalize.deviation", "Normalize.limit")  # as SB3's


def sigmoid(xp: Any, x: Array) -> Array:
    return (1 + xp.tanh(x / 2)) / 2


def run(xp: Any, layers: Sequence[str], weights: Mapping[str, Array], x: Array) -> Array:
    for layer in layers:
        if layer == BODY_AXES:
            x = body_axes(xp, x, weights[HEIGHT])
        elif layer == NORMALIZE:
            mean, deviation, limit = (weights[name] for name in STATISTICS)
            x = xp.minimum(xp.maximum((x - mean) / deviation, -limit), limit)
        elif layer in ACTIVATIONS:
            x = ACTIVATIONS[layer](xp, x)
        else:
            x = xp.matmul(x, weights[f"{layer}.weight"].T) + weights[f"{layer}.bias"]
    return x


def body_axes(xp: Any, classic: Array, height_m: Array) -> Array:
    """From the 12 classic values: error, velocity, gravity and rates in the aircraft's own axes.

    Any further values, such as a routine's, pass through as they are.
    Roll and azimuth jump about in a hover, but together, so that the rotation that they give is smooth.
    """
    angles = classic[:, 3:6] * (math.pi / 180)
    sines, cosines = xp.sin(angles), xp.cos(angles)

    def turned(a: Array, b: Array, angle: int) -> tuple[Array, Array]:
        sin, cos = sines[:, angle : angle + 1], cosines[:, angle : angle + 1]
        return cos * a + sin * b, cos * b - sin * a

    # A column each for the error, the velocity and gravity, scaled.
    zero = 0 * classic[:, :1]
    north = xp.concat([classic[:, 1:2] / 0.5, classic[:, 6:7] / 0.5, zero], axis=1)
    east = xp.concat([classic[:, 0:1] / 0.5, classic[:, 7:8] / 0.5, zero], axis=1)
    down = xp.concat([(height_m - classic[:, 2:3]) / 0.3, classic[:, 8:9] / 0.5, zero + 1 / 0.2], axis=1)
    right, forward = turned(east, north, 2)  # azimuth is positive to the left
    belly, nose = turned(down, forward, 1)
    wing, belly = turned(right, belly, 0)
    body = xp.asinh(xp.concat([nose, wing, belly, classic[:, 9:12] / 40], axis=1))
    return body if classic.shape[1] == 12 else xp.concat([body, classic[:, 12:]], axis=1)

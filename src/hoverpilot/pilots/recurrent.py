"""One step of a policy with memory. As `network`, it is written once for any `xp`.

Its network never sees which way a control works. It flies as if it knew, and says when the aircraft's answers
show that it is wrong. That control is then turned round, so that one skill serves all 16 ways to wire them.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from hoverpilot.pilots.network import Array, run, sigmoid

# The memory's columns. All zeros is a pilot that knows nothing.
FLYING = slice(0, 1)  # 0 as an episode begins
JUST_TURNED, REVERSED, CLOCK, HIDDEN = slice(1, 5), slice(5, 9), slice(9, 10), slice(10, None)
TURN_AT = 0.8  # the log-odds of being wrong; above 0, so that it does not dither
# While in doubt of a surface, it twitches it. The elevator and the rudder are a quarter of a period apart.
TWITCH = np.array([0.5, 0.25, 0.0, 0.25], np.float32)
TWITCH_PHASE = np.array([math.pi, 0.0, 0.0, math.pi / 2], np.float32)
TWITCH_STEPS = 12
SENSE, ACT = ("sense", "ReLU"), ("think", "ReLU", "decide", "ReLU", "act")


def size(weights: Mapping[str, np.ndarray]) -> int:
    return HIDDEN.start + weights["recall.weight_hh_l0"].shape[1]


def inputs(xp: Any, observation: Array, memory: Array, sticks: range) -> Array:
    """The network's. The observation's `sticks` are as they would be if no control were reversed."""
    direction = 1 - 2 * memory[:, REVERSED]
    unreversed = [observation[:, first : first + 4] * direction for first in sticks[::4]]
    rest = [observation[:, sticks.stop :], memory[:, FLYING], memory[:, JUST_TURNED]]
    return xp.concat([observation[:, : sticks.start], *unreversed, *rest], axis=1)


def step(
    xp: Any, weights: Mapping[str, Array], observation: Array, memory: Array, sticks: range, blend: float
) -> tuple[Array, Array]:
    """The sticks, each -1..1, and the next memory."""
    seen = inputs(xp, observation, memory, sticks)
    sensed = run(xp, SENSE, weights, seen)
    hidden = _gated_recurrent_unit(xp, weights, sensed, memory[:, HIDDEN])
    said = run(xp, ACT, weights, xp.concat([sensed, hidden], axis=1))
    wanted, wrong = said[:, :4], said[:, 4:]

    turned = xp.astype(wrong > TURN_AT, memory.dtype)
    is_reversed = xp.abs(memory[:, REVERSED] - turned)
    doubt = xp.clip(5 * sigmoid(xp, -xp.abs(wrong)) - 0.25, 0, 1)
    wave = xp.cos(memory[:, CLOCK] * (math.tau / TWITCH_STEPS) + xp.asarray(TWITCH_PHASE))
    last = seen[:, sticks.start : sticks.start + 4]
    moved = xp.clip(last + (wanted - last) * blend, -1, 1)
    moved = xp.clip(moved + blend * doubt * wave * xp.asarray(2 * TWITCH), -1, 1)
    clock = memory[:, CLOCK] * memory[:, FLYING] + 1
    clock = xp.where(clock < TWITCH_STEPS, clock, 0 * clock)
    next_memory = xp.concat([0 * clock + 1, turned, is_reversed, clock, hidden], axis=1)
    return moved * (1 - 2 * is_reversed), next_memory


def _gated_recurrent_unit(xp: Any, weights: Mapping[str, Array], x: Array, hidden: Array) -> Array:
    """As PyTorch's GRU."""
    width = weights["recall.weight_hh_l0"].shape[1]
    new = xp.matmul(x, weights["recall.weight_ih_l0"].T) + weights["recall.bias_ih_l0"]
    old = xp.matmul(hidden, weights["recall.weight_hh_l0"].T) + weights["recall.bias_hh_l0"]
    gates = sigmoid(xp, new[:, : 2 * width] + old[:, : 2 * width])
    candidate = xp.tanh(new[:, 2 * width :] + gates[:, :width] * old[:, 2 * width :])
    return candidate + gates[:, width:] * (hidden - candidate)

"""Flights cut into the short stretches that a fit predicts."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hoverpilot.common.validation import Fraction, OpenFraction, Positive
from hoverpilot.flight import Batch
from hoverpilot.flight.flight import Flight
from hoverpilot.physics.starts import BODY


@dataclass(frozen=True)
class FitSettings:
    horizon_s: Positive
    lead_s: Positive
    held_out: OpenFraction
    min_seconds: Positive
    min_stick_spread: Positive
    min_explained: Fraction


@dataclass(frozen=True)
class Segments:
    starts: np.ndarray  # the kernel's bodies
    sticks: Batch  # (segments, lead + horizon, 4)
    dts: Batch
    lead: int
    flown: Batch  # (segments, horizon, 10): velocity, rates, quaternion, as the kernel predicts them
    times_s: Batch  # (segments, horizon), with the flights laid end to end
    wind: Batch  # (segments, horizon, 3); 0 where none was recorded
    flight: np.ndarray  # (segments,) which flight each is from

    def __len__(self) -> int:
        return len(self.starts)


def cut(flights: Sequence[Flight], settings: FitSettings, *, overlap: bool) -> Segments:
    rate_hz = max(flight.rate_hz for flight in flights)
    lead, horizon = max(1, round(settings.lead_s * rate_hz)), max(2, round(settings.horizon_s * rate_hz))
    offsets = np.cumsum([0, *map(len, flights)])
    stride = horizon // 2 if overlap else horizon
    spans = itertools.pairwise(offsets)
    first = np.concatenate([np.arange(start + lead, end - horizon, stride) for start, end in spans])
    states = [flight.states for flight in flights]
    motion = np.concatenate([np.hstack([one.velocity, one.rates, one.quaternion]) for one in states])
    dts = np.concatenate([np.diff(one.time_s, prepend=one.time_s[0]) for one in states])
    rows = first[:, None] + np.arange(1 - lead, horizon + 1)
    starts = np.zeros(len(first), dtype=BODY)
    starts["velocity"], starts["rates"], starts["quaternion"] = np.split(motion[first], [3, 6], axis=1)
    sticks = np.concatenate([flight.actions for flight in flights])[rows]
    wind = np.concatenate([np.zeros((len(one), 3)) if one.wind is None else one.wind for one in states])
    return Segments(
        starts,
        sticks,
        np.maximum(dts[rows], 1e-6),
        lead,
        motion[rows[:, lead:]],
        np.cumsum(dts)[rows[:, lead:]],
        wind[rows[:, lead:]],
        np.searchsorted(offsets, first, "right") - 1,
    )


def hold_out(flights: Sequence[Flight], share: float) -> tuple[list[Flight], list[Flight]]:
    """Those to fit and those to check on: the last whole flights, or the end of one that is too long."""
    total = sum(map(len, flights))
    fitted = list(flights)
    held: list[Flight] = []
    while (wanted := round(share * total) - sum(map(len, held))) > 0:
        last = fitted.pop()
        if len(last) > wanted + share * total / 2 or not fitted:
            fitted.append(replace(last, states=last.states[:-wanted], actions=last.actions[:-wanted]))
            last = replace(last, states=last.states[-wanted:], actions=last.actions[-wanted:])
        held.insert(0, last)
    return fitted, held

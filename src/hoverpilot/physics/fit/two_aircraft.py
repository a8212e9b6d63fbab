"""Notices flights of two different aircraft, whose one fit would be true of neither."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import least_squares

from hoverpilot.flight import Batch
from hoverpilot.flight.flight import Flight
from hoverpilot.physics.aircraft import Parameters
from hoverpilot.physics.fit.prediction import scaled_misses
from hoverpilot.physics.fit.segments import FitSettings, cut

GROUP_S = 8.0  # of flight, to judge an aircraft by
# One aircraft's groups differ by less than these: a difference, or for an authority a share of the larger.
TOLERANCES = {
    "hover_throttle": 0.03,
    "aileron_trim": 0.2,
    **dict.fromkeys(("roll_authority", "pitch_authority", "yaw_authority"), 0.35),
}


def find_mix(flights: Sequence[Flight], fitted: Parameters, settings: FitSettings) -> str | None:
    """Refits a few parameters to each group of flights, and describes the worst disagreement, if any."""
    groups = list(_groups(flights))
    if len(groups) < 2:
        return None
    found = np.array([_refit(group, fitted, settings) for group in groups])
    allowed = np.array(list(TOLERANCES.values()))
    allowed *= np.where([name.endswith("authority") for name in TOLERANCES], np.abs(found).max(axis=0), 1)
    worst = int(np.argmax(excess := np.ptp(found, axis=0) / allowed))
    if excess[worst] <= 1:
        return None
    ends_s = np.cumsum([0, *(sum(flight.duration_s for flight in group) for group in groups)])
    one, other = (
        f"{found[index, worst]:.2f} from {ends_s[index]:.0f} to {ends_s[index + 1]:.0f} s"
        for index in sorted((int(found[:, worst].argmin()), int(found[:, worst].argmax())))
    )
    return (
        f"These flights seem to be of two different aircraft: {list(TOLERANCES)[worst]} is {one} of the "
        f"flying, and {other}. One fit is true of neither, so give each aircraft a folder of its own."
    )


def _groups(flights: Sequence[Flight]) -> Iterator[list[Flight]]:
    group: list[Flight] = []
    for flight in flights:
        group.append(flight)
        if sum(one.duration_s for one in group) >= GROUP_S:
            yield group
            group = []


def _refit(flights: Sequence[Flight], fitted: Parameters, settings: FitSettings) -> Batch:
    segments = cut(flights, settings, overlap=False)
    start = np.array([getattr(fitted, name) for name in TOLERANCES])
    reach = np.array([0.98, 2, np.inf, np.inf, np.inf])

    def misses(values: Batch) -> Batch:
        return scaled_misses(replace(fitted, **dict(zip(TOLERANCES, values.tolist(), strict=True))), segments)

    bounds = ([0.02, *-reach[1:]], reach)
    return least_squares(
        misses, start, bounds=bounds, x_scale="jac", loss="soft_l1", ftol=1e-3, max_nfev=15
    ).x

"""The wind that a fit flies its segments in: as recorded, or else a steady one for each flight."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.optimize import least_squares

from hoverpilot.flight import Batch
from hoverpilot.flight.flight import Flight
from hoverpilot.physics.aircraft import Parameters
from hoverpilot.physics.fit.prediction import scaled_misses
from hoverpilot.physics.fit.segments import FitSettings, Segments, cut

PLAUSIBLE_M_S = 1.0


class UnknownWind:
    """What a fit must find out about the air, as a list of values.

    Nobody knows the sign of RealFlight's vertical wind, so the first value is a factor on it. Then come north
    and east for each flight that recorded no wind.
    """

    def __init__(self, flights: Sequence[Flight], segments: Segments) -> None:
        self._segments = segments
        self.unrecorded = [index for index, flight in enumerate(flights) if flight.states.wind is None]
        self._is_of = segments.flight[:, None] == np.array(self.unrecorded, int)
        self.size = 1 + 2 * len(self.unrecorded)

    def segments_in(self, values: Batch) -> Segments:
        wind = self._segments.wind * (1, 1, values[0])
        wind[:, :, :2] += (self._is_of @ values[1:].reshape(-1, 2))[:, None]
        return replace(self._segments, wind=wind)

    def sparsity(self, others: int, misses: int) -> sparse.csr_array | None:
        """Which values move which residuals, priors first. With it, many flights cost as little as one."""
        if not self.unrecorded:
            return None
        by_segment = np.hstack([np.ones((len(self._segments), others + 1)), self._is_of.repeat(2, axis=1)])
        rows = by_segment.repeat(misses // len(self._segments), axis=0)
        return sparse.csr_array(np.vstack([np.eye(others + self.size), rows]))


def with_wind(
    flights: Sequence[Flight], aircraft: Parameters, vertical: float, settings: FitSettings
) -> list[Flight]:
    """The flights with the wind that suits this aircraft best. `vertical` is the factor that a fit found."""

    def blown(flight: Flight) -> Flight:
        if flight.states.wind is not None:
            wind = flight.states.wind * (1, 1, vertical)
        else:
            wind = np.tile([*_steady_wind(flight, aircraft, settings), 0.0], (len(flight), 1))
        return replace(flight, states=replace(flight.states, wind=wind))

    return [blown(flight) for flight in flights]


def _steady_wind(flight: Flight, aircraft: Parameters, settings: FitSettings) -> Batch:
    segments = cut([flight], settings, overlap=False)
    if not len(segments):
        return np.zeros(2)

    def residuals(wind: Batch) -> Batch:
        blown = replace(segments, wind=segments.wind + np.append(wind, 0))
        return np.concatenate([wind / PLAUSIBLE_M_S, scaled_misses(aircraft, blown)])

    return least_squares(residuals, np.zeros(2), loss="soft_l1", ftol=1e-3, max_nfev=15).x

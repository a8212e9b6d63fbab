"""Fits the twin to flights by its error in predicting the next half second."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.optimize import least_squares

from hoverpilot.errors import HoverPilotError
from hoverpilot.flight import CONTROLS, Batch
from hoverpilot.flight.flight import Flight
from hoverpilot.flight.ground import airborne
from hoverpilot.physics.aircraft import FORMAT_VERSION, Aircraft, Parameters
from hoverpilot.physics.fit.first_guess import SPOOL_UP_S, FirstGuess
from hoverpilot.physics.fit.prediction import predict, scaled_misses
from hoverpilot.physics.fit.segments import FitSettings, Segments, cut, hold_out
from hoverpilot.physics.fit.two_aircraft import find_mix
from hoverpilot.physics.fit.wind import PLAUSIBLE_M_S, UnknownWind, with_wind

# For each fitted parameter: its bounds, and how far it may plausibly be from the first guess.
_FREE = {
    "hover_throttle": (0.05, 0.95, 0.2),
    "thrust_exponent": (0.4, 3.0, 0.5),
    "motor_lag_s": (0.005, 0.6, 0.1),
    "servo_lag_s": (0.005, 0.3, 0.04),
    "servo_rate": (1.0, 40.0, 8.0),
    "delay_s": (0.0, 0.2, 0.04),
    "expo": (0.0, 0.9, 0.3),
    **dict.fromkeys(("roll_authority", "pitch_authority", "yaw_authority"), (-300.0, 300.0, 20.0)),
    **dict.fromkeys(("aileron_trim", "elevator_trim", "rudder_trim"), (-1.0, 1.0, 0.5)),
    "spool_torque": (-20.0, 20.0, 2.0),
    **dict.fromkeys(("roll_damping", "pitch_damping", "yaw_damping"), (0.0, 30.0, 3.0)),
    "gyroscopic": (-20.0, 20.0, 2.0),
    "inertia_coupling": (0.0, 1.2, 0.4),
    **dict.fromkeys(("pitch_weathervane", "yaw_weathervane"), (-20.0, 20.0, 3.0)),
    **dict.fromkeys(("axial_drag", "side_drag", "belly_drag"), (0.0, 10.0, 1.0)),
    "airspeed_gain": (0.0, 1.0, 0.1),
    "tail_lever_m": (-1.0, 1.0, 0.2),
    **dict.fromkeys(("side_bias", "belly_bias"), (-3.0, 3.0, 0.5)),
    "inertia_asymmetry": (-1.0, 1.0, 0.3),
    "roll_coupling": (-1.5, 1.5, 0.6),
    "spin_drag": (0.0, 3.0, 0.3),
    "climb_gain": (-0.1, 0.3, 0.03),
    "damping_lever_m": (-1.0, 1.0, 0.2),
    **dict.fromkeys(("elevator_stall", "rudder_stall"), (0.0, 8.0, 1.5)),
}
_LOW, _HIGH, _PLAUSIBLE = np.array(list(_FREE.values())).T
_BLOCK = 8  # neighbouring segments, whose errors are not independent
_MAX_AUTHORITY_DOUBT = 0.25
_MOVED = (3, 4, 2, 5)  # by each stick, among the columns of a prediction
_AXES = {"aileron": "roll", "elevator": "pitch", "rudder": "yaw"}
_MORE = "Record more with `hoverpilot collect seconds=120`, with all four controls enabled in the trainer."


class FitError(HoverPilotError):
    """The flights cannot support a fit."""


@dataclass(frozen=True)
class Fit:
    aircraft: Aircraft
    held_out: Segments
    fitted_s: float
    held_out_s: float
    on_ground_s: float  # left out
    mix: str | None  # why the flights seem to be of two aircraft


def identify(flights: Sequence[Flight], settings: FitSettings) -> Fit:
    shortest_s = settings.lead_s + settings.horizon_s + 0.1
    in_air = [stretch for flight in flights for stretch in airborne(flight)]
    on_ground_s = sum(one.duration_s for one in flights) - sum(one.duration_s for one in in_air)
    flights = [flight for flight in in_air if flight.duration_s > shortest_s]
    _require_enough(flights, settings, shortest_s, on_ground_s)
    used, held = hold_out(flights, settings.held_out)
    segments = cut(used, settings, overlap=True)
    if min(len(segments) // _BLOCK, len(cut(held, settings, overlap=False))) < 2:
        raise FitError(f"Too little flight is left to fit, or to check the fit on. {_MORE}")

    aircraft, vertical_wind = _fit(used, segments)
    flights = with_wind(flights, aircraft.parameters, vertical_wind, settings)
    held = with_wind(held, aircraft.parameters, vertical_wind, settings)
    mix = find_mix(flights, aircraft.parameters, settings)
    try:
        _require_sound(aircraft, cut(flights, settings, overlap=False), settings)
        _require_certain(aircraft)
    except FitError as error:
        raise FitError(mix or error) from None
    fitted_s, held_out_s = (sum(flight.duration_s for flight in part) for part in (used, held))
    return Fit(aircraft, cut(held, settings, overlap=False), fitted_s, held_out_s, on_ground_s, mix)


def _fit(flights: Sequence[Flight], segments: Segments) -> tuple[Aircraft, float]:
    """The aircraft, and the factor on the recorded vertical wind."""
    guess, wind, count = _first_guess(flights), UnknownWind(flights, segments), len(_FREE)
    margin = 0.02 * _PLAUSIBLE
    inside = np.clip([getattr(guess, name) for name in _FREE], _LOW + margin, _HIGH - margin)
    start = np.append(inside, np.zeros(wind.size))
    plausible = np.append(_PLAUSIBLE, np.full(wind.size, PLAUSIBLE_M_S))
    unbounded = np.full(wind.size, np.inf)

    def with_values(values: Batch) -> Parameters:
        return replace(guess, **dict(zip(_FREE, values[:count].tolist(), strict=True)))

    def residuals(values: Batch) -> Batch:
        misses = scaled_misses(with_values(values), wind.segments_in(values[count:]))
        return np.concatenate([(values - start) / plausible, misses])

    result = least_squares(
        residuals,
        start,
        bounds=(np.append(_LOW, -unbounded), np.append(_HIGH, unbounded)),
        x_scale=plausible,
        jac_sparsity=wind.sparsity(count, len(residuals(start)) - len(start)),
        loss="soft_l1",  # so that a tumble before a crash cannot outvote the hover
        ftol=1e-4,
        max_nfev=40,
    )
    sigma = _uncertainty(sparse.csr_array(result.jac).toarray(), result.fun, plausible, len(segments))
    uncertainty = dict(zip(_FREE, _rounded(sigma[:count]).tolist(), strict=True))
    return Aircraft(FORMAT_VERSION, "fitted", with_values(_rounded(result.x)), uncertainty), result.x[count]


def _first_guess(flights: Sequence[Flight]) -> Parameters:
    model = FirstGuess()
    for flight in flights:
        model.break_off()
        for row in np.flatnonzero(flight.elapsed_s > SPOOL_UP_S):
            model.see(flight.states[row : row + 1], flight.actions[row])
    return model.estimate()


def _uncertainty(jacobian: Batch, residuals: Batch, plausible: Batch, segments: int) -> Batch:
    """A sandwich estimate over blocks of flight, since errors that are close in time are not independent."""
    priors = len(plausible)
    inverse = np.linalg.inv(jacobian.T @ jacobian)
    # least_squares returns the Jacobian as its loss weights it; weight the residuals to match.
    weighted = residuals * (1 + residuals**2) ** 0.25
    pulls = (jacobian * weighted[:, None])[priors:]
    blocks = np.array([block.sum(axis=0) for block in np.array_split(pulls, segments // _BLOCK)])
    scatter = blocks.T @ blocks + np.diag(plausible**-2.0)
    return np.sqrt(np.diag(inverse @ scatter @ inverse))


def _rounded(values: Batch) -> Batch:
    return np.array([float(f"{value:.4g}") for value in values])


def _require_enough(
    flights: Sequence[Flight], settings: FitSettings, shortest_s: float, on_ground_s: float
) -> None:
    seconds = sum(flight.duration_s for flight in flights)
    if seconds < settings.min_seconds - 0.1:
        grounded = f"The aircraft spent {on_ground_s:.0f} s on the ground, which does not count. "
        raise FitError(
            f"{grounded if on_ground_s >= 1 else ''}There is {seconds:.0f} s of flight in stretches over "
            f"{shortest_s:g} s, and a fit needs {settings.min_seconds:g} s. {_MORE}"
        )
    # Row 0 holds the waiting sticks, which the pilot did not choose.
    spread = np.concatenate([flight.actions[1:] for flight in flights]).std(axis=0)
    if still := list(itertools.compress(CONTROLS, spread < settings.min_stick_spread)):
        raise FitError(
            f"The {' and '.join(still)} hardly moved in these flights, so the effect is unknown. {_MORE}"
        )


def _require_sound(aircraft: Aircraft, segments: Segments, settings: FitSettings) -> None:
    """A control works if the fit predicts far better with its stick than with that stick held still."""

    def miss(sticks: Batch, column: int) -> float:
        predicted = predict(aircraft.parameters, replace(segments, sticks=sticks))
        # The median, as a few tumbles would outweigh all the rest.
        return float(np.median(np.mean((predicted - segments.flown)[..., column] ** 2, axis=1)))

    for stick, (control, column) in enumerate(zip(CONTROLS, _MOVED, strict=True)):
        still = segments.sticks.copy()
        still[..., stick] = still[..., stick].mean()
        without = miss(still, column)
        explained = 1 - miss(segments.sticks, column) / without if without > 1e-8 else 0.0
        if explained < settings.min_explained:
            raise FitError(
                f"The {control} explains {max(explained, 0):.0%} of the motion that it should cause. "
                f"Is that control enabled? {_MORE}"
            )


def _require_certain(aircraft: Aircraft) -> None:
    for control, axis in _AXES.items():
        value = getattr(aircraft.parameters, f"{axis}_authority")
        sigma = aircraft.uncertainty[f"{axis}_authority"]
        if sigma > _MAX_AUTHORITY_DOUBT * abs(value):
            raise FitError(
                f"The {control}'s authority is too uncertain: {value:.2f} ± {sigma:.2f} rad/s². {_MORE}"
            )

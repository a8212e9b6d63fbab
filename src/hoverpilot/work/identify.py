"""Fits the twin to recorded flights, and checks it on those held out."""

from hoverpilot.common import run_folder
from hoverpilot.common.files import write_json, write_yaml
from hoverpilot.common.validation import plain
from hoverpilot.config.plans import Identify
from hoverpilot.flight.logs import load_flights
from hoverpilot.physics.envelope import roll_limits_deg_s, wind_limits_m_s
from hoverpilot.physics.fit import fitting
from hoverpilot.physics.fit.prediction import predict, rms_errors
from hoverpilot.study.report import pictures


def identify(plan: Identify) -> tuple[fitting.Fit, dict[str, float], dict[str, float]]:
    """The fit, its errors, and the unfitted twin's."""
    # The output of autotune, or of a study, also holds exam flights from the twin.
    collected = plan.flights / "collect"
    fit = fitting.identify(load_flights(collected if collected.is_dir() else plan.flights), plan.fit)
    fitted, unfitted = (predict(one.parameters, fit.held_out) for one in (fit.aircraft, plan.aircraft))
    after, before = rms_errors(fitted, fit.held_out), rms_errors(unfitted, fit.held_out)
    plan.save()
    write_yaml(plan.out / run_folder.AIRCRAFT, plain(fit.aircraft))
    pictures.of_fit(plan.out / "fit.png", fit.held_out, fitted, unfitted)
    metrics = after | {f"unfitted_{name}": value for name, value in before.items()}
    seconds = {"fitted_seconds": fit.fitted_s, "held_out_seconds": fit.held_out_s}
    names = ("wind_worst_m_s", "wind_best_m_s", "roll_left_deg_s", "roll_right_deg_s")
    limits = (*wind_limits_m_s(fit.aircraft.parameters), *roll_limits_deg_s(fit.aircraft.parameters))
    write_json(plan.out / run_folder.METRICS, metrics | seconds | dict(zip(names, limits, strict=True)))
    return fit, after, before

"""The job of `identify`: fits the twin to recorded flights."""

import logging
from dataclasses import dataclass
from pathlib import Path

from hoverpilot.common import run_folder
from hoverpilot.common.files import write_json, write_yaml
from hoverpilot.common.validation import plain
from hoverpilot.flight.logs import flight_files, read_flights
from hoverpilot.jobs.recorded_flights import is_of_an_exam
from hoverpilot.physics.aircraft import Aircraft
from hoverpilot.physics.envelope import roll_limits_deg_s, wind_limits_m_s
from hoverpilot.physics.fit import fitting
from hoverpilot.physics.fit.prediction import predict, rms_errors
from hoverpilot.physics.fit.segments import FitSettings
from hoverpilot.plans.base import Plan, Unused
from hoverpilot.reports import pictures, summaries

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Identify(Plan):
    WRITES = (run_folder.AIRCRAFT, run_folder.METRICS)
    flights: Path
    aircraft: Aircraft
    fit: FitSettings

    def unused(self) -> Unused:
        reason = "only the parameters of `aircraft` are used, as the unfitted twin to compare the fit with"
        return {"aircraft.uncertainty": reason, "aircraft.family": reason}


def run(plan: Identify) -> None:
    print(f"Fitting the flights in {plan.flights}.")
    fit = fitting.identify(read_flights(_files_to_fit(plan.flights)), plan.fit)
    fitted, unfitted = (predict(one.parameters, fit.held_out) for one in (fit.aircraft, plan.aircraft))
    after, before = rms_errors(fitted, fit.held_out), rms_errors(unfitted, fit.held_out)
    worst, best = wind_limits_m_s(fit.aircraft.parameters)
    left, right = roll_limits_deg_s(fit.aircraft.parameters)

    plan.save()
    write_yaml(plan.out / run_folder.AIRCRAFT, plain(fit.aircraft))
    pictures.of_fit(plan.out / "fit.png", fit.held_out, fitted, unfitted)
    metrics = after | {f"unfitted_{name}": value for name, value in before.items()}
    metrics |= {"fitted_seconds": fit.fitted_s, "held_out_seconds": fit.held_out_s}
    metrics |= {"wind_worst_m_s": worst, "wind_best_m_s": best}
    metrics |= {"roll_left_deg_s": left, "roll_right_deg_s": right}
    write_json(plan.out / run_folder.METRICS, metrics)

    summaries.of_fit(fit, plan.fit.horizon_s, after, before)
    print(f"Full throw holds a steady wind of {worst:.1f} m/s from any side, and {best:.1f} from the best.")
    print(f"It can torque-roll at up to {left:.0f}°/s to the left and {right:.0f}°/s to the right.")
    if fit.mix:
        log.warning("%s", fit.mix)


def _files_to_fit(folder: Path) -> list[Path]:
    """The flights in a folder, without those of exams, which may have been flown in the twin."""
    every = flight_files(folder)
    in_exams = {path for path in every if is_of_an_exam(path)}
    if len(in_exams) in (0, len(every)):
        return every
    print(f"Left out {len(in_exams)} flights of exams.")
    return [path for path in every if path not in in_exams]

"""Fit the twin to recorded flights.

  hoverpilot identify flights=DIR out=fit

It writes aircraft.yaml, for `train aircraft_file=`; the error on flights held out of the fit,
beside the unfitted twin's; and fit.png, which shows predicted against flown.
"""

import logging
from pathlib import Path

from hoverpilot import cli, schema, terminal
from hoverpilot.files import write_json, write_yaml
from hoverpilot.study import runs
from hoverpilot.values import plain

log = logging.getLogger("hoverpilot.identify")
Config = schema.Identify
AIRCRAFT = "aircraft.yaml"
AS_IN_AUTOTUNE = ("reward=resilient", "env/boundary=wide", "schedule.exams=1")
WRITES = (AIRCRAFT, runs.METRICS)


def run(settings: Config, out: Path) -> None:
    from hoverpilot.flight.logs import load_flights
    from hoverpilot.physics import fitting, prediction
    from hoverpilot.study import pictures

    # The output of autotune, or of a study, also holds exam flights from the twin.
    collected = settings.flights / "collect"
    flights = load_flights(collected if collected.is_dir() else settings.flights)
    print(f"Fitting {sum(flight.duration_s for flight in flights):.0f} s of flight.")
    fit = fitting.identify(flights, settings.fit)
    if fit.on_ground_s >= 0.5:
        print(f"Left out {fit.on_ground_s:.0f} s on the ground.")
    unfitted = prediction.predict(settings.aircraft.parameters, fit.held_out)
    fitted = prediction.predict(fit.aircraft.parameters, fit.held_out)
    after, before = prediction.rms_errors(fitted, fit.held_out), prediction.rms_errors(unfitted, fit.held_out)
    write_yaml(out / AIRCRAFT, plain(fit.aircraft))
    pictures.of_fit(out / "fit.png", fit.held_out, fitted, unfitted)
    seconds = {"fitted_seconds": fit.fitted_s, "held_out_seconds": fit.held_out_s}
    write_json(
        out / runs.METRICS, after | {f"unfitted_{name}": value for name, value in before.items()} | seconds
    )

    shown = (
        "hover_throttle",
        "aileron_trim",
        "roll_authority",
        "pitch_authority",
        "yaw_authority",
        "delay_s",
    )
    terminal.table(
        "The aircraft (a negative authority is a reversed control)",
        ("", "Value", "Uncertainty"),
        [
            (name, f"{getattr(fit.aircraft.parameters, name):.3f}", f"{fit.aircraft.uncertainty[name]:.3f}")
            for name in shown
        ],
    )
    terminal.table(
        f"Error {settings.fit.horizon_s:g} s ahead, on {fit.held_out_s:.0f} s held out",
        ("", "Fitted", "Unfitted"),
        [(name, f"{after[name]:.3f}", f"{before[name]:.3f}") for name in after],
    )
    if fit.mix:
        log.warning("%s", fit.mix)


def next_command(settings: Config, out: Path) -> list[str]:
    return ["train", f"aircraft_file={out / AIRCRAFT}", *AS_IN_AUTOTUNE]


if __name__ == "__main__":
    cli.main("identify")

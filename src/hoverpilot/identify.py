"""Fit the twin to recorded flights.

  hoverpilot identify flights=DIR out=fit

It writes aircraft.yaml, for `train aircraft_file=`; the error on flights held out of the fit,
beside the unfitted twin's; and fit.png, which shows predicted against flown.
"""

import logging
import sys

from hoverpilot import cli
from hoverpilot.cli import terminal
from hoverpilot.common import run_folder
from hoverpilot.config import plans
from hoverpilot.physics.envelope import roll_limits_deg_s, wind_limits_m_s

log = logging.getLogger("hoverpilot.identify")
_SHOWN = ("hover_throttle", "aileron_trim", "roll_authority", "pitch_authority", "yaw_authority", "delay_s")


def run(plan: plans.Identify) -> None:
    from hoverpilot.work.identify import identify

    print(f"Fitting the flights in {plan.flights}.")
    fit, after, before = identify(plan)
    if fit.on_ground_s >= 0.5:
        print(f"Left out {fit.on_ground_s:.0f} s on the ground.")
    terminal.table(
        f"The aircraft, from {fit.fitted_s:.0f} s of flight (a negative authority is a reversed control)",
        ("", "Value", "Uncertainty"),
        [
            (name, f"{getattr(fit.aircraft.parameters, name):.3f}", f"{fit.aircraft.uncertainty[name]:.3f}")
            for name in _SHOWN
        ],
    )
    terminal.table(
        f"Error {plan.fit.horizon_s:g} s ahead, on {fit.held_out_s:.0f} s held out",
        ("", "Fitted", "Unfitted"),
        [(name, f"{after[name]:.3f}", f"{before[name]:.3f}") for name in after],
    )
    (worst, best), (left, right) = (
        wind_limits_m_s(fit.aircraft.parameters),
        roll_limits_deg_s(fit.aircraft.parameters),
    )
    print(f"Full throw holds a steady wind of {worst:.1f} m/s from any side, and {best:.1f} from the best.")
    print(f"It can torque-roll at up to {left:.0f}°/s to the left and {right:.0f}°/s to the right.")
    if fit.mix:
        log.warning("%s", fit.mix)


def next_command(plan: plans.Identify) -> list[str]:
    return [
        "train",
        f"aircraft_file={plan.out / run_folder.AIRCRAFT}",
        "recipe=fitted",
        "reward=versatile",
        "init=generalist",
    ]


COMMAND = cli.Command("identify", __doc__, run, (run_folder.AIRCRAFT, run_folder.METRICS), next_command)

if __name__ == "__main__":
    sys.exit(cli.run(COMMAND, sys.argv[1:]))

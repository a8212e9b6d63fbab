"""Fit the twin to recorded flights.

  hoverpilot identify flights=DIR out=fit

It writes aircraft.yaml, for `train aircraft_file=`; the error on flights held out of the fit,
beside the unfitted twin's; and fit.png, which shows predicted against flown.
"""

from hoverpilot import cli
from hoverpilot.common import run_folder
from hoverpilot.jobs import identify
from hoverpilot.jobs.identify import Identify


def next_command(plan: Identify) -> list[str]:
    fit = f"aircraft_file={plan.out / run_folder.AIRCRAFT}"
    return ["train", fit, "recipe=fitted", "reward=versatile", "init=generalist"]


COMMAND = cli.Command(Identify, identify.run, next_command)


if __name__ == "__main__":
    cli.main("identify")

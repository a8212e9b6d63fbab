"""Fly a policy until Ctrl-C, across the trainer's resets, and record the flights.

  hoverpilot fly                                  whatever aircraft is in RealFlight, with the generalist
  hoverpilot fly policy=DIR                       a policy of your own
  hoverpilot fly policy=DIR routine=square        or circle, climb, torque_roll, transmitter, or your own
  hoverpilot fly policy=pid simulator=twin view=true
  hoverpilot fly policy=human                     record your own flying

The transmitter is given back when it stops.
"""

import contextlib
import sys
import time

from rich.console import Console
from rich.live import Live
from rich.text import Text

from hoverpilot import cli
from hoverpilot.common import run_folder
from hoverpilot.config import plans
from hoverpilot.work.fly import Log, fly

STATUS_EVERY_S = 0.5


def run(plan: plans.Fly) -> None:
    print(f"Flying for {plan.seconds:g} s." if plan.seconds else "Flying until Ctrl-C.")
    log = Log()
    with (
        contextlib.suppress(KeyboardInterrupt),  # the usual way to land
        # Drawn by rich's own thread, so that the loop never waits for the console.
        Live(console=Console(), get_renderable=_Status(log), refresh_per_second=1 / STATUS_EVERY_S),
    ):
        fly(plan, log)
    print(
        f"\n{log.flights} flights, {log.flown_s:.0f} s in the air, {log.late} of {log.steps} steps late. "
        f"Recorded in {plan.out / run_folder.FLIGHTS}."
    )


class _Status:
    def __init__(self, log: Log) -> None:
        self._log, self._steps, self._shown_at = log, 0, time.perf_counter()

    def __call__(self) -> Text:
        log, now = self._log, time.perf_counter()
        if log.latest is None:
            return Text("Waiting for a ready aircraft")
        rate_hz = (log.steps - self._steps) / max(now - self._shown_at, 1e-3)
        self._steps, self._shown_at, state = log.steps, now, log.latest["state_summary"]
        return Text(
            f"flight {log.flights}  error {state['horizontal_error_m']:.2f} m  "
            f"tilt {state['tilt_deg']:.0f}°  {rate_hz:.0f} Hz  {log.late} late  "
            f"{log.latest.get('termination_reason') or ''}"
        )


COMMAND = cli.Command("fly", __doc__, run, [run_folder.FLIGHTS])

if __name__ == "__main__":
    sys.exit(cli.run(COMMAND, sys.argv[1:]))

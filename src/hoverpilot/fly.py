"""Fly a policy until Ctrl-C, across the trainer's resets, and record the flights.

  hoverpilot fly                                  whatever aircraft is in RealFlight, with the generalist
  hoverpilot fly policy=DIR                       a policy of your own
  hoverpilot fly policy=DIR routine=square        or circle, climb, torque_roll, transmitter, or your own
  hoverpilot fly policy=pid simulator=twin view=true
  hoverpilot fly policy=coach                     you fly, and the generalist saves you
  hoverpilot fly policy=human                     record your own flying
  hoverpilot fly policy=coach simulator=emulator view=true   with a keyboard, a gamepad or a USB radio

The transmitter is given back when it stops.
"""

import contextlib
import time

from rich.console import Console
from rich.live import Live
from rich.text import Text

from hoverpilot import cli
from hoverpilot.common import run_folder
from hoverpilot.jobs.fly import Fly, Log, fly
from hoverpilot.tracking import policies

STATUS_EVERY_S, COACHED_EVERY_S = 0.5, 0.1


def run(plan: Fly) -> None:
    print(f"Flying for {plan.seconds:g} s." if plan.seconds else "Flying until Ctrl-C.")
    log, every_s = Log(), COACHED_EVERY_S if plan.is_pilot(policies.COACH) else STATUS_EVERY_S
    with (
        contextlib.suppress(KeyboardInterrupt),  # the usual way to land
        # Drawn by rich's own thread, so that the loop never waits for the console.
        Live(console=Console(), get_renderable=_Status(log), refresh_per_second=1 / every_s),
    ):
        fly(plan, log)
    print(f"\n{log.flights} flights, {log.flown_s:.0f} s in the air, {log.late} of {log.steps} steps late.")
    if log.flights and log.coach:
        print(*log.coach.record.lines(), sep="\n")
    if log.flights:
        print(f"Recorded in {plan.out / run_folder.FLIGHTS}.")


class _Status:
    def __init__(self, log: Log) -> None:
        self._log, self._steps, self._shown_at = log, 0, time.perf_counter()

    def __call__(self) -> Text:
        log, now = self._log, time.perf_counter()
        if log.latest is None:
            return Text("Waiting for a ready aircraft")
        rate_hz = (log.steps - self._steps) / max(now - self._shown_at, 1e-3)
        self._steps, self._shown_at, state = log.steps, now, log.latest["state_summary"]
        battery = f"battery {log.latest['battery']:.0%}  " if "battery" in log.latest else ""
        status = Text(
            f"flight {log.flights}  error {state['horizontal_error_m']:.2f} m  "
            f"tilt {state['tilt_deg']:.0f}°  {rate_hz:.0f} Hz  {log.late} late  {battery}"
            f"{log.latest.get('termination_reason') or ''}"
        )
        return status.append(log.warning, "bold reverse")


COMMAND = cli.Command(Fly, run)


if __name__ == "__main__":
    cli.main("fly")

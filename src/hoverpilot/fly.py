"""Fly a policy until Ctrl-C, across the trainer's resets, and record the flights.

  hoverpilot fly policy=DIR                       in RealFlight
  hoverpilot fly policy=pid simulator=emulator simulator.clock=realtime seconds=30

The transmitter is given back when it stops.
"""

import contextlib
import math
import sys
import time

from rich.console import Console
from rich.live import Live
from rich.text import Text

from hoverpilot import cli, factory
from hoverpilot.common import run_folder
from hoverpilot.config import plans
from hoverpilot.envs.recording import RecordFlights
from hoverpilot.pilots.flying import fly_for

STATUS_EVERY_S = 0.5


def run(plan: plans.Fly) -> None:
    pilot = factory.make_pilot(plan)
    print(f"Flying for {plan.seconds:g} s." if plan.seconds else "Flying until Ctrl-C.")
    flights = steps = late = late_before = 0
    flown_s, line = 0.0, "Waiting for a ready aircraft"
    with (
        contextlib.suppress(KeyboardInterrupt),  # the usual way to land
        factory.open_env(plan.simulator, plan.task, plan.seed) as hover,
        RecordFlights(hover, plan.out / run_folder.FLIGHTS) as env,
        # Drawn by rich's own thread, so that the loop never waits for the console.
        Live(console=Console(), get_renderable=lambda: Text(line), refresh_per_second=1 / STATUS_EVERY_S),
    ):
        for flown_s, info in fly_for(env, pilot, plan.seconds or math.inf):  # noqa: B007
            lifecycle, now = info["episode_lifecycle"], time.perf_counter()
            if lifecycle["phase"] == "started":
                flights, late_before, shown_at, shown_steps = flights + 1, late, now, steps
                continue
            steps, late = steps + 1, late_before + lifecycle.get("late_steps", 0)
            if now - shown_at >= STATUS_EVERY_S or info["termination_reason"]:
                state = info["state_summary"]
                line = (
                    f"flight {flights}  error {state['horizontal_error_m']:.2f} m  tilt "
                    f"{state['tilt_deg']:.0f}°  "
                    f"{(steps - shown_steps) / max(now - shown_at, 1e-3):.0f} Hz  {late} late  "
                    f"{info['termination_reason'] or ''}"
                )
                shown_at, shown_steps = now, steps
    print(
        f"\n{flights} flights, {flown_s:.0f} s in the air, {late} of {steps} steps late. Recorded in "
        f"{plan.out / run_folder.FLIGHTS}."
    )


COMMAND = cli.Command("fly", __doc__, run, [run_folder.FLIGHTS])

if __name__ == "__main__":
    sys.exit(cli.run(COMMAND, sys.argv[1:]))

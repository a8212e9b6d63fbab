"""Record flights of an unknown aircraft, for `identify`.

  hoverpilot collect simulator=realflight out=flights
  hoverpilot collect simulator=emulator simulator.physics=jsbsim seconds=60

The generalist flies it about, while all four sticks are stirred. seconds= counts time in the air.
"""

import sys

from hoverpilot import cli
from hoverpilot.cli import terminal
from hoverpilot.common import run_folder
from hoverpilot.config import plans
from hoverpilot.work.collect import collect


def run(plan: plans.Collect) -> None:
    terminal.announce(plan.simulator, plan.seconds, 1 + plan.seconds / (plan.env.episode_s or plan.seconds))
    crashes = collect(plan, terminal.progress)
    print(
        f"Recorded {plan.seconds:g} s in the air, with {crashes} crashes, in {plan.out / run_folder.FLIGHTS}."
    )


def next_command(plan: plans.Collect) -> list[str]:
    return ["identify", f"flights={plan.out}"]


COMMAND = cli.Command("collect", __doc__, run, [run_folder.FLIGHTS], next_command)

if __name__ == "__main__":
    sys.exit(cli.run(COMMAND, sys.argv[1:]))

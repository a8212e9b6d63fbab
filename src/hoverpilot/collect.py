"""Record flights of an unknown aircraft, for `identify`.

  hoverpilot collect simulator=realflight out=flights
  hoverpilot collect simulator=emulator simulator.physics=jsbsim seconds=60

The generalist flies it about, while pulses on all four sticks show their effect.
seconds= counts time in the air.
"""

from hoverpilot import cli
from hoverpilot.jobs import collect
from hoverpilot.jobs.collect import Collect


def next_command(plan: Collect) -> list[str]:
    return ["identify", f"flights={plan.out}"]


COMMAND = cli.Command(Collect, collect.run, next_command)


if __name__ == "__main__":
    cli.main("collect")

"""Check that RealFlight is ready, and say which setting mends what is not.

  hoverpilot doctor                       listens only, and drives no channel
  hoverpilot doctor simulator.host=192.0.2.7
  hoverpilot doctor probe=true            also flies short pulses and crashes once

It writes doctor.json, to attach to a bug report, and gives back a transmitter that a killed client
left dead. The exit status is 1 if RealFlight is not ready.
"""

import sys
import textwrap

from hoverpilot import cli
from hoverpilot.cli import terminal
from hoverpilot.config import plans
from hoverpilot.errors import NotPassed
from hoverpilot.work.doctor import REPORT, Check, diagnose


def run(plan: plans.Doctor) -> None:
    if plan.probe:
        terminal.announce(plan.simulator, plan.probe_s, 2)
    if not diagnose(plan, _tell):
        raise NotPassed(f"Not ready. The details are in {plan.out / REPORT}.")
    print(f"Ready. The details are in {plan.out / REPORT}.")


def _tell(check: Check) -> None:
    mend = f" -> {check.mend}" if check.mend and not check.ok else ""
    text = f"{'ok' if check.ok else 'FAIL':<5}{check.name:<14}{check.found}{mend}"
    print(textwrap.fill(text, 110, subsequent_indent=" " * 19))


COMMAND = cli.Command("doctor", __doc__, run, [REPORT])

if __name__ == "__main__":
    sys.exit(cli.run(COMMAND, sys.argv[1:]))

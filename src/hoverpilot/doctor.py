"""Check that RealFlight is ready, and say which setting mends what is not.

  hoverpilot doctor                       listens only, and drives no channel
  hoverpilot doctor simulator.host=192.0.2.7
  hoverpilot doctor probe=true            also flies short pulses and crashes once

It writes doctor.json, to attach to a bug report, and gives back a transmitter that a killed client
left dead. The exit status is 1 if RealFlight is not ready.
"""

import textwrap

from hoverpilot import cli
from hoverpilot.diagnosis.link_checks import Check
from hoverpilot.errors import NotPassed
from hoverpilot.jobs import doctor
from hoverpilot.reports import terminal


def run(plan: doctor.Doctor) -> None:
    if plan.probe:
        terminal.announce(plan.simulator, 3 * plan.probe_s, 3)
    details = f"The details are in {plan.out / doctor.REPORT}."
    if not doctor.run(plan, _show):
        raise NotPassed(f"Not ready. {details}")
    print(f"Ready. {details}")


def _show(check: Check) -> None:
    mend = f" -> {check.mend}" if check.mend and not check.ok else ""
    text = f"{'ok' if check.ok else 'FAIL':<5}{check.name:<14}{check.found}{mend}"
    print(textwrap.fill(text, 110, subsequent_indent=" " * 19, break_on_hyphens=False))


COMMAND = cli.Command(doctor.Doctor, run)


if __name__ == "__main__":
    cli.main("doctor")

"""Check that RealFlight is ready, and say which setting mends what is not.

  hoverpilot doctor                       listens only, and drives no channel
  hoverpilot doctor simulator.host=192.0.2.7
  hoverpilot doctor probe=true            also flies short pulses and crashes once

It writes doctor.json, to attach to a bug report, and gives back a transmitter that a killed client
left dead. The exit status is 1 if RealFlight is not ready.
"""

import platform
import textwrap
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from importlib.metadata import version

from hoverpilot import cli, factory
from hoverpilot.cli import terminal
from hoverpilot.common.files import write_json
from hoverpilot.common.validation import Positive
from hoverpilot.errors import ConfigError, HoverPilotError, NotPassed
from hoverpilot.pilots.excitation import ExcitationPilot
from hoverpilot.study.link_checks import Check, listen, probe
from hoverpilot.study.plans import Flying, TwinSimulator, Unused

REPORT = "doctor.json"


@dataclass(frozen=True, kw_only=True)
class Doctor(Flying):
    WRITES = (REPORT,)
    probe: bool
    listen_s: Positive
    probe_s: Positive

    def unused(self) -> Unused:
        unused = super().unused() | {"env.observation": "the generalist flies, with its own observation"}
        if self.probe:
            return unused
        flying = ["env", "probe_s", "simulator.channels", *(key for key in unused if key.startswith("env"))]
        if self.simulator.name == "realflight":
            flying += ["seed", "aircraft", "aircraft_file"]
            flying += [key for key in unused if key.startswith("aircraft")]
        return unused | dict.fromkeys(flying, "doctor flies only with probe=true") | {"env.rate_hz": None}

    def check(self) -> None:
        if self.simulator.name == "twin":
            raise ConfigError("simulator=twin has no Link to check. Use realflight or emulator.")


def run(plan: Doctor) -> None:
    if plan.probe:
        terminal.announce(plan.simulator, 3 * plan.probe_s, 3)
    checks = []
    for check in _checks(plan):
        checks.append(check)
        mend = f" -> {check.mend}" if check.mend and not check.ok else ""
        text = f"{'ok' if check.ok else 'FAIL':<5}{check.name:<14}{check.found}{mend}"
        print(textwrap.fill(text, 110, subsequent_indent=" " * 19, break_on_hyphens=False))
    report = {
        "ready": all(check.ok for check in checks),
        "simulator": plan.simulator.name,
        "hoverpilot": version("hoverpilot"),
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.release()}",
        "checks": [asdict(check) for check in checks],
    }
    plan.save()
    write_json(plan.out / REPORT, report)
    if not report["ready"]:
        raise NotPassed(f"Not ready. The details are in {plan.out / REPORT}.")
    print(f"Ready. The details are in {plan.out / REPORT}.")


def _checks(plan: Doctor) -> Iterator[Check]:
    assert not isinstance(plan.simulator, TwinSimulator)
    with factory.open_link(plan.simulator, plan.seed, plan.env.conditions) as (client, _):
        yield from (heard := list(listen(client, plan.listen_s, plan.env.rate_hz)))
        if plan.probe and all(check.ok for check in heard if check.name in ("link", "physics")):
            try:
                yield from probe(client, plan.task, ExcitationPilot(plan.seed), plan.probe_s)
            except HoverPilotError as error:
                yield Check("probe", False, str(error))


COMMAND = cli.Command(Doctor, run)

if __name__ == "__main__":
    cli.main("doctor")

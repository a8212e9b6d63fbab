"""Check that RealFlight is ready, and say which setting mends what is not.

  hoverpilot doctor                       listens only, and drives no channel
  hoverpilot doctor simulator.host=192.0.2.7
  hoverpilot doctor probe=true            also flies short pulses and crashes once

It writes doctor.json, to attach to a bug report, and gives back a transmitter that a killed client
left dead. The exit status is 1 if RealFlight is not ready.
"""

import platform
import textwrap
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from hoverpilot import cli, factory, schema, terminal
from hoverpilot.errors import ConfigError, HoverPilotError
from hoverpilot.files import write_json
from hoverpilot.pilots.explorer import Explorer
from hoverpilot.study import diagnosis

Config = schema.Doctor
REPORT = "doctor.json"
WRITES = (REPORT,)


def run(settings: Config, out: Path) -> int:
    if isinstance(settings.simulator, schema.TwinSimulator):
        raise ConfigError("simulator=twin has no Link to check. Use realflight or emulator.")
    checks: list[diagnosis.Check] = []

    def tell(check: diagnosis.Check) -> None:
        checks.append(check)
        text = f"{'ok' if check.ok else 'FAIL':<5}{check.name:<14}{check.found}" + f" -> {check.mend}" * (
            not check.ok and bool(check.mend)
        )
        print(textwrap.fill(text, 110, subsequent_indent=" " * 19))

    with factory.open_link(settings.simulator, settings.seed) as (client, _):
        for check in diagnosis.listen(client, settings.listen_s):
            tell(check)
        if settings.probe and all(check.ok for check in checks if check.name in ("link", "physics")):
            terminal.announce(settings.simulator, settings.probe_s, 2)
            pilot = Explorer(settings.pid, settings.env.readiness.hold, settings.seed)
            try:
                for check in diagnosis.probe(client, settings.task, pilot, settings.probe_s):
                    tell(check)
            except HoverPilotError as error:
                tell(diagnosis.Check("probe", False, str(error)))
    ready = all(check.ok for check in checks)
    about = {
        "hoverpilot": version("hoverpilot"),
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.release()}",
    }
    write_json(
        out / REPORT,
        {
            "ready": ready,
            "simulator": settings.simulator.name,
            **about,
            "checks": [asdict(check) for check in checks],
        },
    )
    print(f"{'Ready' if ready else 'Not ready'}. The details are in {out / REPORT}.")
    return 0 if ready else 1


if __name__ == "__main__":
    cli.main("doctor")

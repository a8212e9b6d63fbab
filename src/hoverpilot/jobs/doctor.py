"""The job of `doctor`: runs the checks of diagnosis/, and writes doctor.json."""

import platform
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from importlib.metadata import version

from hoverpilot.common.files import write_json
from hoverpilot.common.validation import Positive
from hoverpilot.diagnosis.link_checks import Check, listen, probe
from hoverpilot.errors import ConfigError, HoverPilotError
from hoverpilot.jobs import simulators
from hoverpilot.pilots.excitation import ExcitationPilot
from hoverpilot.plans.base import Flying, TwinSimulator, Unused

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


def run(plan: Doctor, show: Callable[[Check], None]) -> bool:
    """Shows each check as it is made, and returns whether RealFlight is ready."""
    checks = []
    for check in _checks(plan):
        checks.append(check)
        show(check)
    is_ready = all(check.ok for check in checks)
    report = {
        "ready": is_ready,
        "simulator": plan.simulator.name,
        "hoverpilot": version("hoverpilot"),
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.release()}",
        "checks": [asdict(check) for check in checks],
    }
    plan.save()
    write_json(plan.out / REPORT, report)
    return is_ready


def _checks(plan: Doctor) -> Iterator[Check]:
    assert not isinstance(plan.simulator, TwinSimulator)
    with simulators.open_link(plan.simulator, plan.seed, plan.env.conditions) as (client, _):
        yield from (heard := list(listen(client, plan.listen_s, plan.env.rate_hz)))
        if plan.probe and all(check.ok for check in heard if check.name in ("link", "physics")):
            try:
                yield from probe(client, plan.task, ExcitationPilot(plan.seed), plan.probe_s)
            except HoverPilotError as error:
                yield Check("probe", False, str(error))

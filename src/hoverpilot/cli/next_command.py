"""Helps a command to say what to type next."""

from dataclasses import asdict

from hoverpilot.common.validation import is_under, key_of
from hoverpilot.link.channels import CENTRE
from hoverpilot.plans.base import Flying


def simulator_overrides(plan: Flying) -> list[str]:
    """The overrides with which another command flies in the same simulator as this plan."""
    simulator = plan.simulator
    words = [f"simulator={simulator.name}"]
    if simulator.name == "realflight" and (simulator.host, simulator.port) != ("127.0.0.1", 18083):
        words += [f"simulator.host={simulator.host}", f"simulator.port={simulator.port}"]
    if simulator.name == "emulator" and simulator.physics != "twin":
        words.append(f"simulator.physics={simulator.physics}")
    if simulator.name == "emulator" and simulator.airframe:
        words.append(f"simulator.airframe={simulator.airframe}")
    if simulator.name != "twin":
        given = asdict(simulator.channels).items()
        words += [f"simulator.channels.{name}={source}" for name, source in given if source != CENTRE]
    words += [override for override in plan.overrides if is_under(key_of(override), "simulator.quirks")]
    return words

"""From an unknown aircraft to an examined policy: collect, identify, train and evaluate.

  hoverpilot autotune simulator=realflight out=my-plane
  hoverpilot autotune simulator=emulator simulator.physics=jsbsim simulator.airframe=giant
  hoverpilot autotune resume=my-plane      go on from the last finished stage

It flies for seconds=, trains in a twin fitted to that flight, and takes `calm` and `recovery` where it flew.
Afterwards out= is a policy: `hoverpilot fly policy=my-plane`. Also: reward= algo= seed= steps= episodes=
"""

from hoverpilot import cli
from hoverpilot.cli.next_command import simulator_overrides
from hoverpilot.common.validation import key_of
from hoverpilot.jobs import autotune
from hoverpilot.jobs.autotune import FLOWN, Autotune


def next_command(plan: Autotune) -> list[str] | None:
    """`fly`, on the aircraft that was flown. That is named again, as the policy would bring its fit."""
    if autotune.shortcomings(plan):
        return None
    words = [word for word in simulator_overrides(plan) if key_of(word) != "simulator.airframe"]
    if plan.simulator.name == "twin":
        words.append(f"aircraft_file={plan.out / FLOWN}")
    elif plan.simulator.name == "emulator" and not plan.simulator.has_custom_physics:
        words.append(f"simulator.airframe={plan.out / FLOWN}")
    return ["fly", f"policy={plan.out}", *words]


COMMAND = cli.Command(Autotune, autotune.run, next_command)


if __name__ == "__main__":
    cli.main("autotune")

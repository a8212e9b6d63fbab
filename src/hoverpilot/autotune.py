"""From an unknown aircraft to an examined policy: collect, identify, train and evaluate.

  hoverpilot autotune simulator=realflight out=my-plane
  hoverpilot autotune simulator=emulator simulator.physics=jsbsim simulator.airframe=giant
  hoverpilot autotune resume=my-plane      go on from the last finished stage

It flies for seconds=, trains in a twin fitted to that flight, and is examined where it flew.
Afterwards out= is a policy: `hoverpilot fly policy=my-plane`. Also: reward= algo= seed= steps= episodes=
"""

import sys
import time

from hoverpilot import cli, collect, evaluate, identify, train
from hoverpilot.cli import terminal
from hoverpilot.config import plans
from hoverpilot.errors import HoverPilotError

FIT_AND_TRAIN_S = 120
_STAGES = {stage.COMMAND.plan: stage.COMMAND for stage in (collect, identify, train, evaluate)}


def run(plan: plans.Autotune) -> float | None:
    from hoverpilot.work.autotune import stages
    from hoverpilot.work.train import rehearse

    rehearse(plan)  # before any flying
    plan.save()
    if not plan.resume:
        flying_s = plan.seconds + plan.episodes * plan.exam.duration_s
        episodes = flying_s / plan.exam.duration_s
        terminal.announce(plan.simulator, flying_s + FIT_AND_TRAIN_S, episodes, "The whole trip")
    began, cost = time.monotonic(), None
    for stage in stages(plan):
        command = _STAGES[type(stage)]
        try:
            cost = command.run(stage)
        except (HoverPilotError, OSError) as error:
            raise HoverPilotError(f"{error}\n{_how_to_go_on(plan, command.name)}") from error
        except KeyboardInterrupt as stop:
            raise type(stop)(_how_to_go_on(plan, command.name)) from None
        if command.name == "train":
            print(f"The policy was ready after {time.monotonic() - began:.0f} s.")
    return cost


def _how_to_go_on(plan: plans.Autotune, stage: str) -> str:
    more = f", and seconds={2 * plan.seconds:g} with it flies more first" if stage == "identify" else ""
    return (
        f"autotune stopped in `{stage}`, and has kept its work. "
        f"`{terminal.command_line('autotune', f'resume={plan.out}')}` goes on from there{more}."
    )


def next_command(plan: plans.Autotune) -> list[str]:
    return ["fly", f"policy={plan.out}", *(terminal.simulator_overrides(plan) or ["simulator=emulator"])]


COMMAND = cli.Command(
    "autotune", __doc__, run, (*train.WRITES, "collect", "identify", "evaluate"), next_command
)

if __name__ == "__main__":
    sys.exit(cli.run(COMMAND, sys.argv[1:]))

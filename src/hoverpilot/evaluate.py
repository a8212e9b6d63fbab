"""Examine a trained policy, or any other pilot.

  hoverpilot evaluate policy=DIR                       100 calm episodes in the twin
  hoverpilot evaluate policy=DIR simulator=realflight  10 over the Link
  hoverpilot evaluate policy=pid exam=recovery simulator=emulator simulator.physics=jsbsim
  hoverpilot evaluate policy=generalist aircraft=any

policy= also takes runs:/ID, models:/NAME/VERSION, human, and module:function for a pilot of your own.
Also: episodes= seed= aircraft= aircraft_file=
The scores go to metrics.json and onto the policy's MLflow run.
"""

import sys

from hoverpilot import cli
from hoverpilot.cli import terminal
from hoverpilot.common import run_folder
from hoverpilot.config import plans
from hoverpilot.study.exam.scores import cost


def run(plan: plans.Evaluate) -> float:
    from hoverpilot.work.evaluate import evaluate

    terminal.announce(plan.simulator, plan.episodes * plan.exam.duration_s, plan.episodes)
    result = evaluate(plan, terminal.progress)
    terminal.show_exam(plan.policy, plan, result)
    print(f"The flights, metrics.json and flight.png are in {plan.out}.")
    return cost(result.metrics)


def next_command(plan: plans.Evaluate) -> list[str]:
    return ["fly", f"policy={plan.policy}", *(terminal.simulator_overrides(plan) or ["simulator=twin"])]


COMMAND = cli.Command(
    "evaluate", __doc__, run, (run_folder.METRICS, run_folder.FLIGHTS, run_folder.CONFIG), next_command
)

if __name__ == "__main__":
    sys.exit(cli.run(COMMAND, sys.argv[1:]))

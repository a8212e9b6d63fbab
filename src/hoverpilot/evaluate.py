"""Examine a trained policy, or any other pilot.

  hoverpilot evaluate policy=DIR                       100 calm episodes in the twin
  hoverpilot evaluate policy=DIR simulator=realflight  10 over the Link
  hoverpilot evaluate policy=pid exam=recovery simulator=emulator simulator.physics=jsbsim
  hoverpilot evaluate policy=generalist aircraft=any
  hoverpilot evaluate runs=SWEEP exam=mine             every run of a sweep, and then its report again

policy= also takes runs:/ID, models:/NAME/VERSION, human, and module:function for a pilot of your own.
Also: episodes= seed= aircraft= aircraft_file=
The scores go to metrics.json and onto the policy's MLflow run.
"""

from hoverpilot import cli
from hoverpilot.cli.next_command import simulator_overrides
from hoverpilot.common.validation import is_under, key_of
from hoverpilot.jobs import examine
from hoverpilot.jobs.examine import Evaluate
from hoverpilot.jobs.launcher import Launcher
from hoverpilot.studies import every_run


def run(plan: Evaluate, launcher: Launcher | None = None) -> float | None:
    if launcher is None:
        return examine.run(plan)
    every_run.examine_and_rank(plan, launcher)
    return None


def next_command(plan: Evaluate) -> list[str] | None:
    if plan.runs or plan.view:
        return None
    aircraft = [one for one in plan.overrides if is_under(key_of(one), "aircraft", "aircraft_file", "pid")]
    return ["fly", f"policy={plan.policy}", *simulator_overrides(plan), *aircraft]


COMMAND = cli.Command(Evaluate, run, next_command)


if __name__ == "__main__":
    cli.main("evaluate")

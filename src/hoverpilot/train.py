"""Train a policy to hover, and examine it.

  hoverpilot train                               PPO on the balanced reward, in the twin
  hoverpilot train reward=aggressive algo=sac
  hoverpilot train -m reward=balanced,smooth seed=0,1,2   on every core
  hoverpilot train -m reward=balanced,smooth seeds=auto   until the verdict is settled
  hoverpilot train aircraft_file=fit/aircraft.yaml
  hoverpilot train algo=sac simulator=realflight   learn in RealFlight, from nothing
  hoverpilot train simulator=realflight init=DIR   fine-tune a policy over the Link
  hoverpilot train resume=DIR                      continue a run or a sweep that was stopped
  hoverpilot train -m resume=SWEEP "seed=range(8)"  add the seeds that a sweep lacks
  hoverpilot train rerun=ID                        the same config again, from an MLflow run or a folder
  hoverpilot train recipe=designs

Also: seed= steps= aircraft= exam= routine= regime=
env/observation= env/boundary= env/readiness= env.controls=
reward.terms.<name>.weight= algo.params.<name>=
"""

from hoverpilot import cli
from hoverpilot.cli.next_command import simulator_overrides
from hoverpilot.errors import ConfigError
from hoverpilot.jobs import resuming, train
from hoverpilot.jobs.train_plan import Train
from hoverpilot.studies import sweep


def run(plan: Train) -> float | None:
    if plan.rank_by or plan.baseline or plan.margin:
        raise ConfigError("rank_by=, baseline= and margin= would have no effect, as only a sweep is ranked.")
    if plan.resume:
        resuming.require_more(plan, "steps")
    return train.run(plan)


def next_command(plan: Train) -> list[str]:
    if plan.simulator.name != "twin":
        return ["fly", f"policy={plan.out}", *simulator_overrides(plan)]
    fitted = bool(plan.aircraft.uncertainty)
    return ["evaluate", f"policy={plan.out}", f"simulator={'realflight' if fitted else 'emulator'}"]


COMMAND = cli.Command(Train, run, next_command, sweep.train)


if __name__ == "__main__":
    cli.main("train")

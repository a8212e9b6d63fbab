"""Train a policy to hover, and examine it.

  hoverpilot train                               PPO on the balanced reward, in the twin
  hoverpilot train reward=aggressive algo=sac
  hoverpilot train -m reward=balanced,smooth seed=0,1,2 hydra/launcher=joblib
  hoverpilot train aircraft_file=fit/aircraft.yaml
  hoverpilot train simulator=realflight init=DIR   fine-tune a policy over the Link
  hoverpilot train resume=DIR                      continue a run or a sweep that was stopped
  hoverpilot train rerun=ID                        the same plan again, from an MLflow run or a folder
  hoverpilot train recipe=designs

Also: seed= steps= aircraft= exam= env/observation= env/boundary= env/readiness= env.controls=
reward.terms.<name>.weight= algo.params.<name>=
"""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path

from hoverpilot import cli
from hoverpilot.cli import terminal
from hoverpilot.common import run_folder
from hoverpilot.config import plans
from hoverpilot.study.exam.scores import cost
from hoverpilot.study.records import names_any

WRITES = (
    run_folder.METRICS,
    run_folder.CONFIG,
    run_folder.CHECKPOINT,
    run_folder.WEIGHTS,
    run_folder.FLIGHTS,
    run_folder.RUN,
    run_folder.SWEEP,
    run_folder.TEACHER,
)


def run(plan: plans.Train) -> float:
    from hoverpilot.work.train import train

    flying_s = plan.steps / plan.env.rate_hz + plan.episodes * plan.exam.duration_s
    terminal.announce(plan.simulator, flying_s, flying_s / plan.exam.duration_s)
    result = train(plan, terminal.progress)
    terminal.show_exam(plan.run_name, plan, result)
    print(f"The policy, flight.png and flight.gif are in {plan.out}.")
    terminal.show_charts(result.charts)
    return cost(result.metrics)


def next_command(plan: plans.Train) -> list[str]:
    if plan.simulator.name != "twin":
        return ["fly", f"policy={plan.out}", *terminal.simulator_overrides(plan)]
    if plan.aircraft_file:
        return ["evaluate", f"policy={plan.out}", "simulator=realflight"]
    airframe = [f"simulator.airframe={plan.aircraft.name}"] if names_any(plan.overrides, "aircraft") else []
    return ["evaluate", f"policy={plan.out}", "simulator=emulator", *airframe]


@contextlib.contextmanager
def around_sweep(first: plans.Train, out: Path) -> Iterator[dict[str, str]]:
    from hoverpilot.work.compare import grouped, rank_sweep

    with grouped(first.experiment, out, "sweep") as mlflow:
        yield {"parent_run": mlflow.id}
        if ranking := rank_sweep(out, mlflow):
            terminal.show_ranking(ranking)


COMMAND = cli.Command("train", __doc__, run, WRITES, next_command, around_sweep)

if __name__ == "__main__":
    sys.exit(cli.run(COMMAND, sys.argv[1:]))

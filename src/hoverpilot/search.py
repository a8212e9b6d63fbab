"""Search for a better reward design.

  hoverpilot search reward=naive out=better
  hoverpilot search reward=mine --config-dir my_conf trials=100 exam=gusts
  hoverpilot search search=shapes hydra/launcher=submitit_slurm hydra.launcher.partition=cpu
  hoverpilot search resume=better              after a stop, or with more trials=

It tries other weights for reward=, retrains the best beside it on fresh seeds, and writes
report.html and reward/found.yaml, for `train --config-dir better reward=found`.
"""

import sys
from typing import TYPE_CHECKING

from hoverpilot import cli
from hoverpilot.cli import terminal
from hoverpilot.cli.launcher import Launcher
from hoverpilot.common import run_folder
from hoverpilot.config import plans
from hoverpilot.study.exam.scores import Metrics, show

if TYPE_CHECKING:
    from hoverpilot.work.search import Progress


def run(plan: plans.Search, launcher: Launcher) -> None:
    from hoverpilot.work.search import FOUND, search

    varied = plan.search.dimensions(plan.reward)
    print(
        f"{plan.trials} trials over {len(varied)} settings of {plan.design}, by {plan.rank_by}, in {plan.out}"
    )
    found = search(plan, launcher, _Narrator(plan.trials))
    terminal.show_ranking(found.ranking, found.conclusion)
    print(f"\n{plan.out / FOUND}:\n{found.text}")


class _Narrator:
    """One line for each thing that ends, which reads as well in a cluster's log as in a terminal."""

    def __init__(self, trials: int) -> None:
        self._trials, self._told, self._finals_told = trials, set[int](), -1

    def __call__(self, progress: "Progress") -> None:
        rejected = sum(trial.outcome == "rejected" for trial in progress.trials)
        ended = [trial for trial in progress.trials if trial.outcome in ("finished", "pruned")]
        for trial in [trial for trial in ended if trial.number not in self._told]:
            self._told.add(trial.number)
            best = min(
                (one for one in ended if one.outcome == "finished"), key=lambda one: one.cost, default=trial
            )
            print(
                f"{len(self._told)}/{self._trials}  trial{trial.number} {trial.outcome}: "
                f"{_score(trial.metrics)}. Best: trial{best.number}, {_score(best.metrics)}. "
                f"The audit has rejected {rejected}."
            )
        if progress.finals and progress.finals_done != self._finals_told:
            self._finals_told = progress.finals_done
            print(
                f"{progress.finals_done}/{progress.finals}  retraining the best and the start on fresh seeds"
            )


def _score(metrics: Metrics | None) -> str:
    if not metrics or metrics["position_rms_m"] is None:
        return "crashes"
    return f"{show('success_rate', metrics['success_rate'])} at {metrics['position_rms_m']:.3f} m"


def next_command(plan: plans.Search) -> list[str]:
    return ["train", "reward=found", "--config-dir", str(plan.out)]


COMMAND = cli.Command(
    "search",
    __doc__,
    run,
    (plans.Search.FILE, run_folder.METRICS, run_folder.RUN, "reward"),
    next_command,
    launches=True,
)

if __name__ == "__main__":
    sys.exit(cli.run(COMMAND, sys.argv[1:]))

"""Search for a better reward design.

  hoverpilot search reward=naive out=better
  hoverpilot search reward=mine --config-dir my_conf trials=100 exam=gusts
  hoverpilot search search=shapes hydra/launcher=submitit_slurm hydra.launcher.partition=cpu
  hoverpilot search resume=better              after a stop, or with more trials=

It tries other weights for reward=, retrains the best beside it on fresh seeds, and writes
report.html and reward/found.yaml, for `train --config-dir better reward=found`.
"""

from hoverpilot import cli
from hoverpilot.reports import leaderboard
from hoverpilot.studies.search import searching
from hoverpilot.studies.search.plan import Search


def next_command(plan: Search) -> list[str] | None:
    if not leaderboard.load(plan.out).has_learnt:
        return None
    return ["train", "reward=found", "--config-dir", str(plan.out)]


COMMAND = cli.Command(Search, searching.run, next_command)


if __name__ == "__main__":
    cli.main("search")

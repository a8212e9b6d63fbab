"""Rank the designs of a finished sweep or study, and write a report.

  hoverpilot compare runs=multirun/2026-01-31/12-00-00-000000 out=report
  hoverpilot compare runs=DIR rank_by=recovery

Runs that differ only by seed are one design. They rank on the scorecard, unless rank_by= names an exam.
Every `evaluate` output under runs= is shown too. It writes report.html, metrics.json and plots/.
"""

import sys

from hoverpilot import cli
from hoverpilot.cli import terminal
from hoverpilot.common import run_folder
from hoverpilot.config import plans


def run(plan: plans.Compare) -> None:
    from hoverpilot.work.compare import compare

    terminal.show_ranking(compare(plan))


COMMAND = cli.Command("compare", __doc__, run, (run_folder.REPORT, run_folder.METRICS))

if __name__ == "__main__":
    sys.exit(cli.run(COMMAND, sys.argv[1:]))

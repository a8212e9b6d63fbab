"""Rank the designs of a finished sweep or study, and write a report.

  hoverpilot compare runs=multirun/2026-01-31/12-00-00-000000 out=report
  hoverpilot compare runs=DIR rank_by=recovery
  hoverpilot compare runs=DIR baseline=classic     each design's effect against that one

Runs that differ only by seed are one design. They rank on the scorecard, unless rank_by= names an exam.
A study ranks as it did when it ran. Every `evaluate` output under runs= is shown too.
It writes report.html, verdict.md and runs.csv, and with a baseline, effects.csv.
Any run that MLflow's store lacks is logged, with its curves and its model.
"""

from hoverpilot import cli
from hoverpilot.studies import compare

COMMAND = cli.Command(compare.Compare, compare.run)


if __name__ == "__main__":
    cli.main("compare")

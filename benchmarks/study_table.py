"""Puts a finished study's ranking in the docs."""

import sys
from pathlib import Path

from common import publish, table

from hoverpilot.study.exam.scores import LABELS, show
from hoverpilot.study.report import comparison

SHOWN = ("success_rate", "survival_rate", "position_rms_m", "settling_time_s", "stick_movement")

if __name__ == "__main__":
    compared = comparison.load(Path(sys.argv[1]))
    rows = [
        [
            f"`{design.name}`",
            *(f"{show(name, row[name].iqm)} {comparison.spread(name, row[name])}" for name in SHOWN),
        ]
        for design, row in zip(compared.designs, compared.estimates[compared.exams[0]], strict=True)
    ]
    publish("rewards.md", "study", table(["Design", *(LABELS[name] for name in SHOWN)], rows))

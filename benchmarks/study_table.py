"""Puts a finished study's ranking in the docs."""

import sys
from pathlib import Path

from common import publish, table

from hoverpilot import Study
from hoverpilot.exams.scores import show
from hoverpilot.reports import leaderboard

if __name__ == "__main__":
    compared = leaderboard.load(Path(sys.argv[1]))
    columns = {
        "Score": ("twin/scorecard", "score"),
        **{
            f"`{exam}`": (f"twin/{exam}", "success_rate") for exam in ("calm", "recovery", "gusts", "latency")
        },
        "Wind limit, m/s": ("twin/wind_limit", "limit"),
        "Upset limit, m/s": ("twin/upset_limit", "limit"),
        "`calm` error, m": ("twin/calm", "position_rms_m"),
        "`calm` stick movement, /s": ("twin/calm", "stick_movement"),
    }
    rows = [
        [f"`{design.name}`", *(show(name, design.means(place)[name]) for place, name in columns.values())]
        for design in compared.designs
    ]
    recovery = Study(compared).episodes.query("exam == 'recovery'")
    by_run, by_start = (recovery.groupby(key).succeeded.sum() for key in (["design", "seed"], "episode"))
    ceiling = (
        f"In `recovery`, the best run passes {by_run.max()} of the {len(by_start)} starts. "
        f"No run passes {(by_start == 0).sum()} of them."
    )
    publish("study", f"{table(['Design', *columns], rows)}\n\n{ceiling}")

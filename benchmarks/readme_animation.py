"""Draws docs/hover.gif, of a policy from `train routine=random`: python benchmarks/readme_animation.py DIR"""

import sys
from dataclasses import replace

from common import ROOT

from hoverpilot import config
from hoverpilot.exams.flights import fly_in_twin
from hoverpilot.exams.rules import Draw
from hoverpilot.pilots.policy import Policy
from hoverpilot.reports import pictures
from hoverpilot.task.routine import Leg, Routine

CORNERS = ((2, 0, 0), (2, 2, 0), (0, 2, 0), (0, 0, 0))
ROLLING_SQUARE = Routine(
    "shown", tuple(Leg(4, place, -180 * (side % 2)) for side, place in enumerate(CORNERS))
)

if __name__ == "__main__":
    plan = config.load_plan(
        "evaluate", [f"policy={sys.argv[1]}", "exam.conditions.offset_m=0", "exam.conditions.tilt_deg=0"]
    )
    exam = replace(plan.exam, routine=ROLLING_SQUARE)
    (flight,) = fly_in_twin(Policy.load(plan.policy), plan.task, exam, 1, Draw.EXAM.rng())
    pictures.animate(ROOT / "docs/hover.gif", flight, config.load_task().reward, ROLLING_SQUARE.duration_s)

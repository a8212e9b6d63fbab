"""episodes.csv: how each episode of each exam began, and how it went."""

from collections.abc import Sequence
from pathlib import Path

from hoverpilot.common import run_folder
from hoverpilot.common.files import write_csv
from hoverpilot.exams.rules import Exam
from hoverpilot.exams.scores import Score

_SCORES = ("score", "position_rms_m", "altitude_rms_m", "spin_rms_deg_s", "settling_time_s", "stick_movement")


def write_episodes(folder: Path, marked: Sequence[tuple[Exam, Sequence[Score]]]) -> Path:
    rows = []
    for exam, scores in marked:
        levels = exam.ladder.levels(len(scores)).tolist() if exam.ladder else [None] * len(scores)
        for episode, (one, level) in enumerate(zip(scores, levels, strict=True)):
            outcome = {"succeeded": one.succeeded, "failed_on": one.failed_on, "level": level}
            scored = {name: getattr(one, name) for name in _SCORES}
            if any(other.conditions.catch for other, _ in marked):
                scored["height_lost_m"] = one.extras.get("height_lost_m")
            rows.append({"exam": exam.name, "episode": episode} | outcome | one.start | scored)
    write_csv(folder / run_folder.EPISODES, rows)
    return folder / run_folder.EPISODES

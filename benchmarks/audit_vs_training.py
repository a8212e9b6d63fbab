"""Whether the audit's verdict on a design is what training then finds."""

import contextlib
import io
from pathlib import Path

import numpy as np
from common import publish, read, run, scratch, table
from joblib import Parallel, delayed
from scipy.stats import trim_mean

from hoverpilot.__main__ import run as run_command

ONLY_CALM = ("scorecard=none", "schedule.exams=0")
SEEDS = range(5)  # a poor design passes on one seed and fails on the next


def weights(**values: float) -> list[str]:
    return [f"reward.terms.{term}.weight={value}" for term, value in values.items()]


DESIGNS = {
    "`precise`": ["reward=precise"],
    "`balanced`": [],
    "`aggressive`": ["reward=aggressive"],
    "`smooth`": ["reward=smooth"],
    "`classic`": ["reward=classic"],
    "No attitude term": weights(attitude_penalty=0),
    "No terminal penalty, and twice the alive bonus": weights(terminal_penalty=0, alive_bonus=8),
    "No boundary penalty, and a heavier height term": weights(
        boundary_proximity_penalty=0, altitude_penalty=1.5
    ),
    "`naive`": ["reward=naive"],
    "No alive bonus, and a terminal penalty of −10": weights(alive_bonus=0, terminal_penalty=-10),
    "No position term": weights(position_penalty=0),
    "No height term": weights(altitude_penalty=0),
    "Speed at 100 times its weight": weights(speed_penalty=10),
    "Attitude at 100 times its weight": weights(attitude_penalty=1),
    "Position error as a bonus": ["+reward.terms.position_penalty.kind=bonus"],
    "Stick movement at 300 times its weight": weights(stick_movement_penalty=30),
    "A heavy boundary penalty over the target": [
        "env.boundary.margin_ratio=0.95",
        *weights(boundary_proximity_penalty=20),
    ],
}


def judge(out: Path, name: str) -> list[str]:
    design = DESIGNS[name]
    if not any(word.startswith("reward=") for word in design):
        design = ["reward=balanced", *design]
    with contextlib.redirect_stdout(io.StringIO()):
        passed = run_command("audit", [*design, f"out={out / 'audit'}"]) == 0
    serious = {
        one["check"] for one in read(out / "audit/audit.json")["findings"] if one["severity"] == "serious"
    }
    runs = [run("train", out / str(seed), *design, *ONLY_CALM, f"seed={seed}") for seed in SEEDS]
    success = np.array([scores["success_rate"] for scores in runs])
    survival = np.array([scores["survival_rate"] for scores in runs])
    verdict = "passes" if passed else f"fails: {', '.join(sorted(serious))}"
    agrees = passed == (trim_mean(success, 0.25) >= 0.5)
    return [name, verdict, over_seeds(success), over_seeds(survival), "yes" if agrees else "**no**"]


def over_seeds(rates: np.ndarray) -> str:
    spread = f" ({rates.min():.0%} to {rates.max():.0%})" if np.ptp(rates) else ""
    return f"{trim_mean(rates, 0.25):.0%}{spread}"


if __name__ == "__main__":
    with scratch() as folder:
        rows = Parallel(-1)(delayed(judge)(folder / str(number), name) for number, name in enumerate(DESIGNS))
    total = f"\n\nThey agree on {sum(row[-1] == 'yes' for row in rows)} of {len(rows)}."
    publish("audit", table(["Design", "Audit", "Success", "Survival", "Agree"], rows) + total)

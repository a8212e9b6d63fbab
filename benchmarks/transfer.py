"""PID pilot, unfitted policy and fitted policy on each JSBSim airframe, over a Link with mute flags.

python benchmarks/transfer.py              every airframe, for the docs' tables
python benchmarks/transfer.py OVERRIDE...  one autotune, such as simulator.clock=realtime
"""

import contextlib
import io
import re
import sys
from pathlib import Path
from typing import Any
from unittest import mock

from common import publish, read, run, scratch, table
from joblib import Parallel, delayed

from hoverpilot import factory
from hoverpilot.__main__ import run as run_command
from hoverpilot.emulator import Emulator
from hoverpilot.flight.logs import load_flights
from hoverpilot.study.exam.scores import show

AIRFRAMES = ("giant", "pattern", "biplane", "profile", "sport", "park")
EXAMS = {"hold": ("calm", "recovery", "gusts", "latency"), "random": ("square", "torque_roll")}  # by routine
ROLLS, WINDS = ("roll_left_deg_s", "roll_right_deg_s"), ("wind_worst_m_s", "wind_best_m_s")
PILOTS = ("PID pilot", "Unfitted policy", "Fitted policy")
LINK = ("simulator=emulator", "simulator.physics=jsbsim", "simulator.quirks.flags_stuck=true")
COLLECTED = ("Rows on the ground", "Crashes, as printed / in the emulator")
Scores = dict[tuple[str, str], dict[str, Any]]  # by pilot and exam


class Watched(Emulator):
    """Keeps the truth that the mute flags hide."""

    def __init__(self, *arguments: Any) -> None:
        self.events: list[str] = []
        self.grounded_at: set[float] = set()
        super().__init__(*arguments, on_event=lambda kind, _: self.events.append(kind))

    def answer(self, request: bytes) -> tuple[str, bytes]:
        if self.trainer.on_ground:
            self.grounded_at.add(round(self.time_s, 3))
        return super().answer(request)


def autotune(out: Path, *overrides: str) -> list[str]:
    """Runs it, and checks what `collect` recorded and printed against the emulator."""
    emulators, printed = [], io.StringIO()

    def watched(*arguments: Any) -> Watched:
        emulators.append(Watched(*arguments))
        return emulators[-1]

    with mock.patch.object(factory, "Emulator", watched), contextlib.redirect_stdout(printed):
        if run_command("autotune", [*overrides, f"out={out}"]):
            raise RuntimeError(f"autotune {' '.join(overrides)} failed")
    times = [time for flight in load_flights(out / "collect") for time in flight.states.time_s.tolist()]
    grounded = sum(round(time, 3) in emulators[0].grounded_at for time in times)
    crashes = re.search(r"with (\d+) crashes", printed.getvalue())[1]
    return [f"{grounded} of {len(times)}", f"{crashes} / {emulators[0].events.count('crash')}"]


def fly(folder: Path, airframe: str, routine: str) -> tuple[list[str], Scores]:
    out, link = folder / f"{airframe} {routine}", (*LINK, f"simulator.airframe={airframe}")
    collected = autotune(out, *link, f"routine={routine}")
    scores = {(PILOTS[2], "calm"): read(out / "evaluate/metrics.json")}
    seats = {
        PILOTS[0]: ["policy=pid", f"aircraft_file={out / 'identify/aircraft.yaml'}"],
        PILOTS[1]: [f"policy={folder / 'unfitted'}"],
        PILOTS[2]: [f"policy={out}"],
    }
    wanted = [(pilot, exam) for pilot in (PILOTS[2], PILOTS[0]) for exam in EXAMS[routine]]
    for pilot, exam in [*wanted, (PILOTS[1], "calm")] if routine == "hold" else wanted:
        if (pilot, exam) not in scores:
            scores[pilot, exam] = run(
                "evaluate", out / f"{pilot} {exam}", *link, *seats[pilot], f"exam={exam}"
            )
    scores["fit", ""] = read(out / "identify/metrics.json")
    for key, metrics in scores.items():
        print(airframe, routine, *collected, *key, cell(metrics) if key[1] else "", flush=True)
    return collected, scores


def cell(metrics: dict[str, Any]) -> str:
    succeeded, survived = (
        round(metrics[f"{name}_rate"] * metrics["episodes"]) for name in ("success", "survival")
    )
    return f"{succeeded} / {survived} / {show('m', metrics['position_rms_median_m'])}"


def pair(metrics: dict[str, Any], *keys: str, form: str = ".0f") -> str:
    return " / ".join(f"{metrics[key]:{form}}" if key in metrics else "-" for key in keys)


def main() -> None:
    trips = [(airframe, routine) for routine in EXAMS for airframe in AIRFRAMES]
    with scratch() as folder:
        if sys.argv[1:]:
            print(*autotune(folder / "out", *LINK, *sys.argv[1:]), sep="; ")
            print(cell(read(folder / "out/evaluate/metrics.json")))
            return
        run("train", folder / "unfitted")
        results = Parallel(-1, batch_size=1)(delayed(fly)(folder, *trip) for trip in trips)
    first, holding, moving = [], [], []
    for (airframe, routine), (collected, scores) in zip(trips, results, strict=True):
        fit = scores["fit", ""]
        for pilot in (PILOTS[2], PILOTS[0]):
            row = [airframe, pilot, *(cell(scores[pilot, exam]) for exam in EXAMS[routine])]
            if routine == "hold":
                holding.append(row)
            else:
                moving.append([*row, pair(scores[pilot, "torque_roll"], *ROLLS), pair(fit, *ROLLS)])
        if routine == "hold":
            first.append(
                [airframe, *collected, pair(fit, *WINDS, form=".1f"), cell(scores[PILOTS[1], "calm"])]
            )
    about = ["Airframe", *COLLECTED, "Wind it can hold, worst / best side, m/s", "Unfitted policy, calm"]
    publish(
        "new-aircraft.md",
        "transfer",
        f"{table(['Airframe', 'Pilot', *EXAMS['hold']], holding)}\n\n{table(about, first)}",
    )
    rolls = ["Rolled, left / right, °/s", "The fit's limit"]
    publish("routines.md", "transfer", table(["Airframe", "Pilot", *EXAMS["random"], *rolls], moving))


if __name__ == "__main__":
    main()

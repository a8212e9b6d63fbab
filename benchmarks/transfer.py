"""PID pilot, unfitted policy and fitted policy on each JSBSim airframe, over a Link with mute flags.

python benchmarks/transfer.py              every airframe, for the tables in docs/new-aircraft.md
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
from hoverpilot.study.exam.scores import rank_key, show

AIRFRAMES = ("giant", "pattern", "biplane", "profile", "sport", "park")
EXAMS = ("calm", "recovery", "gusts", "latency")
FLOORS = ("stands", "breaks")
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


def fly(folder: Path, airframe: str, floor: str) -> tuple[list[str], Scores]:
    out = folder / f"{airframe} {floor}"
    link = (*LINK, f"simulator.airframe={airframe}", f"simulator.quirks.floor={floor}")
    collected = autotune(out, *link)
    scores = {(PILOTS[2], "calm"): read(out / "evaluate/metrics.json")}
    seats = (
        ["policy=pid", f"aircraft_file={out / 'identify/aircraft.yaml'}"],
        [f"policy={folder / 'unfitted'}"],
        [f"policy={out}"],
    )
    for pilot, seat in zip(PILOTS, seats, strict=True):
        for exam in EXAMS:
            wanted = floor == FLOORS[0] or (pilot, exam) == (PILOTS[2], "recovery")
            if wanted and (pilot, exam) not in scores:
                scores[pilot, exam] = run("evaluate", out / f"{pilot} {exam}", *link, *seat, f"exam={exam}")
    for key, metrics in scores.items():
        print(airframe, floor, *collected, *key, cell(metrics), flush=True)
    return collected, scores


def cell(metrics: dict[str, Any]) -> str:
    succeeded, survived = (
        round(metrics[f"{name}_rate"] * metrics["episodes"]) for name in ("success", "survival")
    )
    return f"{succeeded} / {survived} / {show('m', metrics['position_rms_median_m'])}"


def contest(scores: Scores, exam: str) -> list[str]:
    row = {pilot: scores[pilot, exam] for pilot in PILOTS}
    best = min(
        row,
        key=lambda pilot: (rank_key(row[pilot])[0], -row[pilot]["survival_rate"], rank_key(row[pilot])[1]),
    )
    return [*map(cell, row.values()), best if row[best]["survival_rate"] else "none"]


def main() -> None:
    trips = [(airframe, floor) for airframe in AIRFRAMES for floor in FLOORS]
    with scratch() as folder:
        if sys.argv[1:]:
            print(*autotune(folder / "out", *LINK, *sys.argv[1:]), sep="; ")
            print(cell(read(folder / "out/evaluate/metrics.json")))
            return
        run("train", folder / "unfitted")
        results = Parallel(-1, batch_size=1)(delayed(fly)(folder, *trip) for trip in trips)
    fitted, contests = [], []
    for (airframe, floor), (collected, scores) in zip(trips, results, strict=True):
        fitted.append([airframe, floor, *collected, *(cell(scores[PILOTS[2], exam]) for exam in EXAMS[:2])])
        if floor == FLOORS[0]:
            contests += [[airframe, exam, *contest(scores, exam)] for exam in EXAMS]
    publish(
        "new-aircraft.md",
        "transfer",
        table(["Airframe", "Floor", *COLLECTED, *EXAMS[:2]], fitted)
        + "\n\nBeside other pilots, with `floor=stands`:\n\n"
        + table(["Airframe", "Exam", *PILOTS, "Best"], contests),
    )


if __name__ == "__main__":
    main()

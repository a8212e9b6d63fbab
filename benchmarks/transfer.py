"""The generalist, the fitted policy and the PID pilot on each JSBSim airframe, over a Link with mute flags.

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

from hoverpilot.__main__ import run as run_command
from hoverpilot.emulator import Emulator
from hoverpilot.exams.scores import show
from hoverpilot.flight.logs import load_flights
from hoverpilot.jobs import simulators

KNOWN = ("giant", "pattern", "biplane", "profile", "sport", "park", "indoor", "heavy")
UNSEEN = ("utility", "racer")
EXAMS = {"hold": ("calm", "recovery", "gusts", "latency"), "random": ("square", "torque_roll")}  # by routine
EVERY_EXAM = (*EXAMS["hold"], *EXAMS["random"])
ROLLS, WINDS = ("roll_left_deg_s", "roll_right_deg_s"), ("wind_worst_m_s", "wind_best_m_s")
GENERALIST, FITTED, PID = "Generalist", "Fitted policy", "PID pilot"
LINK = ("simulator=emulator", "simulator.physics=jsbsim", "simulator.quirks.flags_stuck=true")
ABOUT = (
    "Generalist's first spawn",
    "`collect`: rows on the ground",
    "Crashes, as printed / in the emulator",
    "Wind it can hold, worst / best side, m/s",
    "Roll it can give, left / right, °/s",
    "The fitted policy rolled",
)
Cells = dict[tuple[str, str], str]  # by pilot and exam, or by "about" and a column of ABOUT


class Watched(Emulator):
    """Keeps the truth that the mute flags hide."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        self.events: list[str] = []
        self.grounded_at: set[float] = set()
        super().__init__(*arguments, **options, on_event=lambda kind, _: self.events.append(kind))

    def answer(self, request: bytes) -> tuple[str, bytes]:
        if self.trainer.on_ground:
            self.grounded_at.add(round(self.time_s, 3))
        return super().answer(request)


def autotune(out: Path, *overrides: str) -> list[str]:
    """Runs it, and checks what `collect` recorded and printed against the emulator."""
    emulators, printed = [], io.StringIO()

    def watched(*arguments: Any, **options: Any) -> Watched:
        emulators.append(Watched(*arguments, **options))
        return emulators[-1]

    with mock.patch.object(simulators, "Emulator", watched), contextlib.redirect_stdout(printed):
        if run_command("autotune", [*overrides, f"out={out}"]):
            raise RuntimeError(f"autotune {' '.join(overrides)} failed")
    times = [time for flight in load_flights(out / "collect") for time in flight.states.time_s.tolist()]
    grounded = sum(round(time, 3) in emulators[0].grounded_at for time in times)
    crashes = re.search(r"with (\d+) crashes", printed.getvalue())[1]
    return [f"{grounded} of {len(times)}", f"{crashes} / {emulators[0].events.count('crash')}"]


def fly(folder: Path, airframe: str, routine: str | None) -> Cells:
    """`autotune` with this routine, and then the exams that suit it. With none, the generalist takes all."""
    out, link = folder / f"{airframe} {routine}", (*LINK, f"simulator.airframe={airframe}")
    seats, about, scores = {GENERALIST: ["policy=generalist"]}, {}, {}
    if routine:
        collected = autotune(out, *link, f"routine={routine}")
        seats = {
            FITTED: [f"policy={out}"],
            PID: ["policy=pid", f"aircraft_file={out}/identify/aircraft.yaml"],
        }
        fit = read(out / "identify/metrics.json")
    if routine == "hold":
        scores[FITTED, "calm"] = read(out / "evaluate/metrics.json")
        about = dict(
            zip(ABOUT[1:5], [*collected, pair(fit, *WINDS, form=".1f"), pair(fit, *ROLLS)], strict=True)
        )
    for pilot, seat in seats.items():
        for exam in EXAMS[routine] if routine else EVERY_EXAM:
            if (pilot, exam) not in scores:
                scores[pilot, exam] = run("evaluate", out / f"{pilot} {exam}", *link, *seat, f"exam={exam}")
    if routine == "random":
        about[ABOUT[5]] = pair(scores[FITTED, "torque_roll"], *ROLLS)
    elif not routine:
        about[ABOUT[0]] = "lost" if load_flights(out / f"{GENERALIST} calm")[0].terminated else "survived"
    cells = {key: cell(metrics) for key, metrics in scores.items()}
    cells |= {("about", column): text for column, text in about.items()}
    print(airframe, *(f"{' '.join(key)}: {text}" for key, text in cells.items()), sep="\n  ", flush=True)
    return cells


def cell(metrics: dict[str, Any]) -> str:
    succeeded, survived = (
        round(metrics[f"{name}_rate"] * metrics["episodes"]) for name in ("success", "survival")
    )
    return f"{succeeded} / {survived} / {show('m', metrics['position_rms_median_m'])}"


def pair(metrics: dict[str, Any], *keys: str, form: str = ".0f") -> str:
    return " / ".join(f"{metrics[key]:{form}}" if key in metrics else "-" for key in keys)


def main() -> None:
    trips = [(airframe, routine) for routine in (*EXAMS, None) for airframe in (*KNOWN, *UNSEEN)]
    with scratch() as folder:
        if sys.argv[1:]:
            print(*autotune(folder / "out", *LINK, *sys.argv[1:]), sep="; ")
            print(cell(read(folder / "out/evaluate/metrics.json")))
            return
        results = Parallel(-1, batch_size=1)(delayed(fly)(folder, *trip) for trip in trips)
    found: dict[str, Cells] = {}
    for (airframe, _), cells in zip(trips, results, strict=True):
        found.setdefault(airframe, {}).update(cells)

    def exams(airframes: tuple[str, ...]) -> str:
        rows = [
            [airframe, pilot, *(found[airframe][pilot, exam] for exam in EVERY_EXAM)]
            for airframe in airframes
            for pilot in (GENERALIST, FITTED, PID)
        ]
        return table(["Airframe", "Pilot", *EVERY_EXAM], rows)

    about = table(
        ["Airframe", *ABOUT], [[name, *(found[name]["about", key] for key in ABOUT)] for name in found]
    )
    unseen = "These two airframes played no part in the generalist's design or training:"
    publish("transfer", "\n\n".join([exams(KNOWN), unseen, exams(UNSEEN), about]))


if __name__ == "__main__":
    main()

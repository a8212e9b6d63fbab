"""PID pilot, unfitted policy and fitted policy on each JSBSim airframe, over the Link."""

from pathlib import Path
from typing import Any

from common import publish, read, run, scratch, table
from joblib import Parallel, delayed

from hoverpilot.study.scores import rank_key, show

AIRFRAMES = ("giant", "pattern", "biplane", "profile", "sport", "park")
EXAMS = ("calm", "recovery", "gusts", "latency")
SEEDS = (0, 1, 2)
PILOTS = ("PID pilot", "Unfitted policy", "Fitted policy")
Scores = dict[tuple[str, int, str, str], dict[str, Any]]  # by airframe, seed, pilot and exam


def fly(folder: Path, airframe: str, seed: int) -> Scores:
    out = folder / f"{airframe}{seed}"
    link = (
        "simulator=emulator",
        "simulator.physics=jsbsim",
        f"simulator.airframe={airframe}",
        f"seed={seed}",
    )
    run("autotune", out, *link)
    scores = {(airframe, seed, PILOTS[2], "calm"): read(out / "evaluate/metrics.json")}
    seats = (
        ["policy=pid", f"aircraft_file={out / 'identify/aircraft.yaml'}"],
        [f"policy={folder / 'unfitted'}"],
        [f"policy={out}"],
    )
    for pilot, seat in zip(PILOTS, seats, strict=True):
        for exam in EXAMS:
            wanted = seed == SEEDS[0] or (pilot, exam) == (PILOTS[2], "recovery")
            if wanted and (key := (airframe, seed, pilot, exam)) not in scores:
                scores[key] = run("evaluate", out / f"{pilot} {exam}", *link, *seat, f"exam={exam}")
    for key, metrics in scores.items():
        print(*key, cell(metrics), flush=True)
    return scores


def cell(metrics: dict[str, Any]) -> str:
    succeeded, survived = (
        round(metrics[f"{name}_rate"] * metrics["episodes"]) for name in ("success", "survival")
    )
    return f"{succeeded} / {survived} / {show('m', metrics['position_rms_median_m'])}"


def main() -> None:
    with scratch() as folder:
        run("train", folder / "unfitted")
        jobs = (delayed(fly)(folder, airframe, seed) for airframe in AIRFRAMES for seed in SEEDS)
        scores = {key: value for part in Parallel(-1, batch_size=1)(jobs) for key, value in part.items()}
    rows = []
    for airframe in AIRFRAMES:
        for exam in EXAMS:
            row = {pilot: scores[airframe, SEEDS[0], pilot, exam] for pilot in PILOTS}
            best = min(
                row,
                key=lambda pilot: (
                    rank_key(row[pilot])[0],
                    -row[pilot]["survival_rate"],
                    rank_key(row[pilot])[1],
                ),
            )
            rows.append(
                [airframe, exam, *map(cell, row.values()), best if row[best]["survival_rate"] else "none"]
            )
    by_seed = [
        [airframe, exam, *(cell(scores[airframe, seed, PILOTS[2], exam]) for seed in SEEDS)]
        for airframe in AIRFRAMES
        for exam in EXAMS[:2]
    ]
    publish(
        "new-aircraft.md",
        "transfer",
        table(["Airframe", "Exam", *PILOTS, "Best"], rows)
        + "\n\nThe fitted policy by seed, each with its own flights and fit:\n\n"
        + table(["Airframe", "Exam", *(f"Seed {seed}" for seed in SEEDS)], by_seed),
    )


if __name__ == "__main__":
    main()

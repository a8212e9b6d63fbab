"""Learns over the Link: from nothing, from those flights with other designs, and by fine-tuning.

  python benchmarks/link.py DIR [nothing] [designs] [study] [finetune]

It measures and rewrites those tables, or else all four. Runs that DIR holds are kept, so it can be done in
pieces.
"""

import itertools
import json
import os
import shutil
import sys
import time
from pathlib import Path

import numpy as np
import safetensors
from common import ROOT, publish, read, run, table
from joblib import Parallel, delayed

from hoverpilot.exams.scores import show
from hoverpilot.jobs.process import prepare_process
from hoverpilot.plans import records
from hoverpilot.reports import drawing, leaderboard, verdict
from hoverpilot.studies.stages import Pipeline

JSBSIM = ("simulator=emulator", "simulator.physics=jsbsim")
AIRFRAMES = ("sport", "pattern", "park", "biplane", "profile")
SEEDS, DESIGNS = (10, 11), ("aggressive", "kernels", "classic")
STUDY = Pipeline.read(ROOT / "pipelines/link.yaml")
SHOWN = ("score", "success_rate", "position_rms_m", "altitude_rms_m", "spin_rms_deg_s")


def once(command: str, out: Path, *overrides: str) -> dict:
    """Its metrics, and the seconds of one core that it took."""
    if not (out / "took.json").exists():
        shutil.rmtree(out, ignore_errors=True)
        prepare_process()
        began = time.process_time()
        run(command, out, *overrides)
        (out / "took.json").write_text(json.dumps({"took_s": time.process_time() - began}), "utf-8")
    return read(out / "metrics.json") | read(out / "took.json")


def on(airframe: str) -> tuple[str, ...]:
    return *JSBSIM, f"simulator.airframe={airframe}", "episodes=5"


def from_nothing(folder: Path, airframe: str, seed: int) -> Path:
    once("train", out := folder / f"nothing/{airframe}-{seed}", "algo=sac", *on(airframe), f"seed={seed}")
    return out


def from_flights(folder: Path, airframe: str, design: str) -> list[str]:
    out, flights = folder / f"flights/{airframe}-{design}", from_nothing(folder, airframe, SEEDS[0])
    calm = once("train", out, "algo=sac", *on(airframe), f"flights={flights}", f"reward={design}", "seed=10")
    recovery = once("evaluate", out / "recovery", f"policy={out}", *on(airframe), "exam=recovery")
    cells = [f"{one['score']:.0f} ({one['success_rate']:.0%})" for one in (calm, recovery)]
    return [f"`{airframe}`", f"`{design}`", *cells, f"{calm['took_s']:.0f}"]


def three_ways(folder: Path, design: str, seed: int) -> None:
    shared = (*STUDY.designs[design], f"name={design}", f"seed={seed}")
    flights = f"flights={from_nothing(folder, 'sport', SEEDS[0])}"
    once("train", folder / f"given/{design}-{seed}", "algo=sac", *on("sport"), flights, *shared)
    once("train", folder / f"alone/{design}-{seed}", "algo=sac", *on("sport"), *shared)
    once("train", folder / f"twin/{design}-{seed}", *shared, "schedule.exams=0")


def fine_tuned(folder: Path, algo: str, seed: int) -> tuple[dict, dict]:
    """Its first exam along the way is of the policy that it began from."""
    start, out = folder / f"start/{algo}-{seed}", folder / f"tuned/{algo}-{seed}"
    once("train", start, f"algo={algo}", f"seed={seed}", "schedule.exams=0", "scorecard=none")
    after = once("train", out, f"init={start}", f"algo={algo}", f"seed={seed}", *JSBSIM, "episodes=5")
    curves = read(out / "curves.json")
    return {name: curves[f"exam/{name}"]["value"][0] for name in ("score", "success_rate")}, after


def row(name: str, run_folder: Path) -> list[str]:
    metrics = read(run_folder / "metrics.json")
    with safetensors.safe_open(run_folder / "checkpoint.safetensors", "np") as file:
        crashes = json.loads(file.metadata()["hoverpilot"])["notes"]["logbook"]["crashes"]
    return [name, str(crashes), *(show(key, metrics[key]) for key in SHOWN)]


def draw(runs: list[Path]) -> None:
    figure, axes = drawing.panel(
        "Learning from nothing, in the emulator", "minutes in the air", "reward a step"
    )
    for folder in runs:
        curve = read(folder / "curves.json")["reward/total"]
        axes.plot(
            np.array(curve["step"]) / 50 / 60,
            curve["value"],
            color=drawing.colour(0),
            linewidth=0.8,
            alpha=0.7,
        )
    perfect = records.read_plan(runs[0])["reward"]["terms"]["alive_bonus"]["weight"]
    axes.axhline(perfect, color="#8a95a3", linewidth=0.8, linestyle="--")
    (ROOT / "docs/figures/link.svg").write_text(drawing.svg(figure), "utf-8")


def each(job, folder: Path, *axes) -> list:
    return Parallel(-1, batch_size=1)(delayed(job)(folder, *case) for case in itertools.product(*axes))


def nothing(folder: Path) -> None:
    runs = each(from_nothing, folder, AIRFRAMES, SEEDS)
    rows = [row("`{}`, seed {}".format(*one.name.split("-")), one) for one in runs]
    header = ["Run", "Crashes", "Score", "`calm`", "Horizontal error, m", "Height error, m", "Spin, °/s"]
    publish("link", table(header, rows))
    draw(runs)


def designs(folder: Path) -> None:
    each(from_nothing, folder, AIRFRAMES, SEEDS[:1])
    header = ["Flights of", "Design", "`calm`", "`recovery`", "Seconds of one core, with `calm`"]
    publish("from_flights", table(header, each(from_flights, folder, AIRFRAMES, DESIGNS)))


def study(folder: Path) -> None:
    from_nothing(folder, "sport", SEEDS[0])
    each(three_ways, folder, STUDY.designs, STUDY.seeds)
    ways = [leaderboard.load(folder / way, rank_by="calm") for way in ("given", "alone", "twin")]
    scores = [{one.name: one.seeds(way.ranked_by, "score") for one in way.designs} for way in ways]
    rows = [
        [
            f"`{name}`",
            *(f"{np.mean(way[name]):.1f} ({min(way[name]):.0f} to {max(way[name]):.0f})" for way in scores),
        ]
        for name in STUDY.designs
    ]
    titles = ["From one set of flights", "From nothing", "PPO in the twin"]
    said = [f"- {title}: {verdict.standing(way)}" for title, way in zip(titles, ways, strict=True)]
    publish("link_study", "\n".join([table(["Design", *titles], rows), "", *said]))


def finetune(folder: Path) -> None:
    rows = []
    for algo in ("ppo", "sac"):
        pairs = each(fine_tuned, folder, [algo], range(5))
        passing = [sum(one["success_rate"] >= 0.8 for one in side) for side in zip(*pairs, strict=True)]
        scores = ", ".join(f"{before['score']:.0f} → {after['score']:.0f}" for before, after in pairs)
        rows.append([algo.upper(), f"{passing[0]} → {passing[1]}", scores])
    publish("finetune", table(["", "Seeds of 5 that pass `calm`", "Each seed's score"], rows))


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    os.environ["MLFLOW_TRACKING_URI"] = f"sqlite:///{(folder / 'mlflow.db').as_posix()}"
    parts = {part.__name__: part for part in (nothing, designs, study, finetune)}
    for name in sys.argv[2:] or parts:
        parts[name](folder)

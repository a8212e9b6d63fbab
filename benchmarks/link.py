"""Learns over the Link: from nothing, by fine-tuning, and pipelines/link.yaml beside the twin.

  python benchmarks/link.py DIR             every run but the one in real time, and then the report
  python benchmarks/link.py DIR realtime    that one

Runs that DIR holds are kept, so it can be done in pieces. All but the real-time run call the emulator without
a socket, which is a third quicker.
"""

import contextlib
import json
import os
import shutil
import sys
import time
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np
import safetensors
from common import ROOT, publish, read, run, table
from joblib import Parallel, delayed

from hoverpilot import factory
from hoverpilot.emulator import Emulator, realflight
from hoverpilot.exams.scores import show
from hoverpilot.jobs.process import prepare_process
from hoverpilot.learning import link_sac
from hoverpilot.link import soap
from hoverpilot.reports import comparison, drawing, verdict
from hoverpilot.studies.stages import Pipeline

JSBSIM = ("simulator=emulator", "simulator.physics=jsbsim")
AIRFRAMES = {
    "sport": 2,
    "pattern": 2,
    "park": 2,
    "biplane": 2,
    "profile": 2,
    "giant": 1,
    "utility": 1,
}  # seeds
QUIRKS = (
    *("flags_stuck=true", "flickering_lock=true", "uneven_frames=true", "split_replies=true"),
    *("reset_aircraft=ignored", "reset_drops_controller=true", "reset_gap_s=0.045", "sliding_wreck=true"),
    *("pause_every_s=300", "drop_every_s=300", "restart_every_s=600"),
)
STUDY = Pipeline.read(ROOT / "pipelines/link.yaml")
SHOWN = ("success_rate", "position_rms_m", "altitude_rms_m", "spin_rms_deg_s")


@contextlib.contextmanager
def without_a_socket(simulator, seed, conditions, radio=None):
    physics = factory.make_physics(simulator)
    emulator = Emulator(physics, simulator, seed, conditions.disturbance)
    emulator.injected = emulator._controlled = True
    client = SimpleNamespace(
        connect=lambda: None,
        close=lambda: None,
        reset_aircraft=lambda: setattr(emulator, "_reset_pressed", True),
        step=lambda action: emulator._exchange(dict(enumerate(action.to_channels()[:4]))),
    )
    with mock.patch.object(
        realflight, "soap", SimpleNamespace(**vars(soap) | {"encode_state": lambda one: one})
    ):
        yield client, physics


def once(command: str, out: Path, *overrides: str) -> dict:
    if (out / "metrics.json").exists():
        return read(out / "metrics.json")
    shutil.rmtree(out, ignore_errors=True)
    prepare_process()
    with mock.patch.object(factory, "open_link", without_a_socket):
        return run(command, out, *overrides)


def from_nothing(folder: Path, airframe: str, seed: int) -> Path:
    if airframe == "sport":
        return of_the_study(folder, "balanced", seed)
    out = folder / f"nothing/{airframe}-{seed}"
    once("train", out, "algo=sac", *JSBSIM, f"simulator.airframe={airframe}", f"seed={seed}", "episodes=5")
    return out


def of_the_study(folder: Path, design: str, seed: int) -> Path:
    shared = (*STUDY.designs[design], f"name={design}", f"seed={seed}")
    once("train", folder / f"twin/{design}-{seed}", *shared, "schedule.exams=0")
    once(
        "train", out := folder / f"link/{design}-{seed}", *STUDY.overrides(STUDY.train), *shared, "episodes=5"
    )
    return out


def fine_tuned(folder: Path, algo: str, seed: int) -> tuple[dict, dict]:
    """Its first exam along the way is of the policy that it began from."""
    start, out = folder / f"start/{algo}-{seed}", folder / f"tuned/{algo}-{seed}"
    once("train", start, f"algo={algo}", f"seed={seed}", "schedule.exams=0", "scorecard=none")
    after = once("train", out, f"init={start}", f"algo={algo}", f"seed={seed}", *JSBSIM, "episodes=5")
    curves = read(out / "curves.json")
    return {name: curves[f"exam/{name}"]["value"][0] for name in ("score", "success_rate")}, after


def in_real_time(folder: Path) -> None:
    updating_s, train = [], link_sac.SAC.train

    def timed(*given, **more):
        began = time.thread_time()
        train(*given, **more)
        updating_s.append(time.thread_time() - began)

    quirks, began = [f"simulator.quirks.{quirk}" for quirk in QUIRKS], time.monotonic()
    with mock.patch.object(link_sac.SAC, "train", timed):
        overrides = ("algo=sac", *JSBSIM, "simulator.airframe=profile", "simulator.clock=realtime", *quirks)
        run("train", folder / "realtime", *overrides)
    took = {"all_s": time.monotonic() - began, "updating_s": sum(updating_s)}
    (folder / "realtime/took.json").write_text(json.dumps(took), "utf-8")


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
    axes.axhline(4, color="#8a95a3", linewidth=0.8, linestyle="--")
    (ROOT / "docs/figures/link.svg").write_text(drawing.svg(figure), "utf-8")


def report(folder: Path) -> None:
    trips = [(airframe, seed) for airframe, seeds in AIRFRAMES.items() for seed in range(seeds)]
    rows = [
        row(f"`{airframe}`, seed {seed}", from_nothing(folder, airframe, seed)) for airframe, seed in trips
    ]
    for design in [name for name in STUDY.designs if name != "balanced"]:
        rows += [
            row(f"`sport`, `{design}`, seed {seed}", of_the_study(folder, design, seed))
            for seed in STUDY.seeds
        ]
    took = read(folder / "realtime/took.json")
    rows.append(row("`profile`, in real time", folder / "realtime"))
    header = ["Run", "Crashes", "`calm`", "Horizontal error, m", "Height error, m", "Spin, °/s"]
    timing = (
        f"The real-time run took {took['all_s'] / 60:.0f} minutes from the command to the end of its exam. "
        f"Its updates took {took['updating_s'] / 60:.1f} minutes of one core."
    )
    publish("link", f"{table(header, rows)}\n\n{timing}")
    draw([from_nothing(folder, airframe, seed) for airframe, seed in trips if AIRFRAMES[airframe] > 1])
    rows = []
    for algo in ("ppo", "sac"):
        pairs = [fine_tuned(folder, algo, seed) for seed in range(5)]
        passing = [sum(one["success_rate"] >= 0.8 for one in side) for side in zip(*pairs, strict=True)]
        scores = ", ".join(f"{before['score']:.0f} → {after['score']:.0f}" for before, after in pairs)
        rows.append([algo.upper(), f"{passing[0]} → {passing[1]}", scores])
    publish("finetune", table(["", "Seeds of 5 that pass `calm`", "Each seed's score"], rows))
    link, twin = (comparison.load(folder / where) for where in ("link", "twin"))
    in_twin = {design.name: design for design in twin.designs}
    rows = [
        [f"`{one.name}`", show("score", one.means(link.ranked_by)["score"])]
        + [
            show("score", in_twin[one.name].means(place)["score"])
            for place in ("twin/calm", "twin/scorecard")
        ]
        for one in link.designs
    ]
    header = ["Design", "Over the Link: `calm`", "In the twin: `calm`", "In the twin: scorecard"]
    said = f"Over the Link: {verdict.headline(link)} In the twin: {verdict.headline(twin)}"
    publish("link_study", f"{table(header, rows)}\n\n{said}")


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    os.environ["MLFLOW_TRACKING_URI"] = f"sqlite:///{(folder / 'mlflow.db').as_posix()}"
    if sys.argv[2:] == ["realtime"]:
        sys.exit(in_real_time(folder))
    jobs = [
        (from_nothing, name, seed)
        for name, seeds in AIRFRAMES.items()
        if name != "sport"
        for seed in range(seeds)
    ]
    jobs += [(of_the_study, design, seed) for seed in STUDY.seeds for design in STUDY.designs]
    jobs += [(fine_tuned, algo, seed) for seed in range(5) for algo in ("sac", "ppo")]
    Parallel(-1, batch_size=1)(delayed(job)(folder, *rest) for job, *rest in jobs)
    report(folder)

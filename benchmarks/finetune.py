"""Fine-tunes a twin policy over the Link, on an aircraft that differs from its twin."""

from pathlib import Path

from common import publish, run, scratch, table
from joblib import Parallel, delayed

from hoverpilot.study.exam.scores import LABELS, show

LINK = ("simulator=emulator", "simulator.physics=jsbsim", "simulator.airframe=sport")
SHOWN = ("success_rate", "position_rms_m", "altitude_rms_m", "spin_rms_deg_s")


def tune(folder: Path, algo: str) -> list[str]:
    twin = folder / algo
    run("train", twin, f"algo={algo}")
    before = run("evaluate", twin / "exam", f"policy={twin}", *LINK)
    after = run("train", twin / "tuned", f"init={twin}", f"algo={algo}", *LINK)
    changes = [f"{show(name, before[name])} → {show(name, after[name])}" for name in SHOWN]
    return [algo.upper(), f"{after['steps']:,}", *changes]


if __name__ == "__main__":
    with scratch() as folder:
        rows = Parallel(-1)(delayed(tune)(folder, algo) for algo in ("ppo", "sac"))
    publish("results.md", "finetune", table(["", "Steps", *(LABELS[name] for name in SHOWN)], rows))

"""Installs the wheel, and the last commit by git URL, each in a clean venv, and uses them from elsewhere."""

import os
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CONSTRAINTS = ROOT / "constraints.txt"
SHORT = ("steps=100000", "episodes=10")
COMMANDS = (
    ("train", "-m", "reward=balanced,smooth", *SHORT, "out=내 실험"),
    ("evaluate", "policy=내 실험/0", "simulator=emulator", "simulator.physics=jsbsim", "episodes=1"),
    ("fly", "policy=내 실험/0", "simulator=twin", "seconds=2"),
    ("audit", "reward=smooth"),
    ("compare", "runs=내 실험", "out=보고서"),
)


def check(folder: Path, source: str) -> None:
    venv.create(folder / "venv", with_pip=True)
    scripts = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    subprocess.run([scripts / "python", "-m", "pip", "install", "-q", "-c", CONSTRAINTS, source], check=True)
    (work := folder / "비행 연습").mkdir()
    fly = [scripts / "hoverpilot", "fly", "simulator=emulator", "simulator.physics=jsbsim", "seconds=3"]
    began = time.perf_counter()
    assert b"1 flights" in subprocess.check_output([*fly, "simulator.clock=realtime"], cwd=work)
    took_s = time.perf_counter() - began
    print(f"The first command after the install had hovered for 3 s, and ended, in {took_s:.1f} s.")
    for command in COMMANDS:
        subprocess.run([scripts / "hoverpilot", *command], cwd=work, check=True, stdout=subprocess.DEVNULL)
    assert (work / "보고서/report.html").is_file() and (work / "mlflow.db").is_file()
    slurm = [scripts / "hoverpilot", "train", "-m", "hydra/launcher=submitit_slurm"]
    assert b".[slurm]" in subprocess.run(slurm, cwd=work, capture_output=True).stderr
    print(f"ok: {source}", flush=True)


if __name__ == "__main__":
    os.environ.pop("MLFLOW_TRACKING_URI", None)
    with tempfile.TemporaryDirectory() as name:
        subprocess.run(
            [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", name, ROOT], check=True
        )
        (wheel,) = Path(name).glob("*.whl")
        check(Path(name, "wheel"), str(wheel))
        check(Path(name, "git"), f"git+{ROOT.as_uri()}")

"""Runs jobs on the launcher that hydra/launcher= chose: those of a sweep, or a command's own."""

import contextlib
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from hoverpilot.cli import sweep_job
from hoverpilot.cli.hydra_app import App
from hoverpilot.common import run_folder
from hoverpilot.config.compose import CONF
from hoverpilot.config.quoting import literal
from hoverpilot.errors import HoverPilotError, Mistake

CLUSTER_WIDTH = 8
JOBS_FOLDER = ".jobs"


@dataclass(frozen=True)
class Launcher:
    app: App
    composed: DictConfig
    out: Path
    overrides: Sequence[str]

    @property
    def name(self) -> str:
        return self.composed.hydra.runtime.choices["hydra/launcher"]

    @property
    def width(self) -> int:
        """How many jobs it suits to run at once."""
        import joblib

        if self.name == "joblib":
            return joblib.effective_n_jobs(self.composed.hydra.launcher.n_jobs)
        return {"basic": 1, "submitit_local": joblib.cpu_count()}.get(self.name, CLUSTER_WIDTH)

    def map(self, work: Callable[[int], None], count: int) -> None:
        """Call `work` with each number under `count`."""
        job = sweep_job.Job(
            self.app, self.out, os.getpid(), lambda *_: work(HydraConfig.get().job.num), False
        )
        own = [f"+job=range({count})", f"hydra.sweep.dir={literal(self.out / JOBS_FOLDER)}"]
        self.launch(job, own, count, f"Continue with resume={self.out}")
        self.raise_failures(count, resumable=True)

    def launch(self, job: sweep_job.Job, own: Sequence[str], count: int | None, advice: str) -> None:
        """It returns even if jobs fail."""
        overrides = with_preset(self.composed, [*self.overrides, *own])
        if self.name == "joblib" and count:  # a worker that has had no job dies of Ctrl-C, and takes the rest
            overrides.append(f"hydra.launcher.n_jobs={min(count, self.width)}")
        for folder in run_folder.containing(self.out, sweep_job.ERROR):
            (folder / sweep_job.ERROR).unlink()
        with (
            sweep_job.stopping_all(self.out, advice, in_workers=self.name != "basic"),
            contextlib.suppress(sweep_job.JobFailed),
        ):
            try:
                self.app.call(job, ["--multirun", *overrides])
            except RuntimeError as error:  # submitit's, when there is no Slurm or it loses a job
                raise HoverPilotError(f"hydra/launcher={self.name} failed: {error}") from None

    def raise_failures(self, count: int, *, resumable: bool) -> None:
        failed = run_folder.containing(self.out, sweep_job.ERROR)
        for folder in failed:
            print(f"Failed: {sweep_job.summary(folder)}", file=sys.stderr)
        said = f"{len(failed)} of the jobs failed. Each has an {sweep_job.ERROR} in its folder."
        if len(failed) == count and not run_folder.containing(self.out, run_folder.METRICS):
            raise Mistake(said)
        if failed:
            raise HoverPilotError(f"{said} resume={self.out} runs them again." if resumable else said)


def with_preset(composed: DictConfig, overrides: Sequence[str]) -> list[str]:
    """Our defaults for the chosen launcher. No defaults list can depend on that choice."""
    choices = composed.hydra.runtime.choices
    name = choices["hydra/launcher"]
    has_one = "hydra/preset" in choices and (CONF / f"hydra/preset/{name}.yaml").exists()
    return [f"hydra/preset={name}", *overrides] if has_one else list(overrides)

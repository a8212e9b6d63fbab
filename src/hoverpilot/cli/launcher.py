"""Runs jobs on the launcher that hydra/launcher= chose: those of a sweep, or a command's own."""

import contextlib
import os
import pickle
import sys
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import joblib
from hydra.core.config_store import ConfigStore
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from hoverpilot.cli import signals
from hoverpilot.cli.process import prepare_process
from hoverpilot.common import run_folder, user_code
from hoverpilot.common.files import write_atomic
from hoverpilot.common.validation import Tree
from hoverpilot.config.checking import as_job
from hoverpilot.config.compose import CONF, Composer
from hoverpilot.config.overrides import literal
from hoverpilot.errors import HoverPilotError, Mistake

CLUSTER_WIDTH = 8
JOBS_FOLDER, ERROR, STOP = ".jobs", "error.txt", ".stop"


class Job(NamedTuple):
    label: str  # printed as it ends, unless it is empty
    folder: Path  # for its log, and any error
    work: Callable[[], float | None]  # it must pickle, as it may run on another machine


class JobFailed(HoverPilotError):
    """Plain enough to cross from a worker, which the job's own error may not be."""


@dataclass(frozen=True)
class Launcher:
    name: str
    settings: Tree  # Hydra's, under hydra.launcher
    out: Path
    code_dirs: tuple[Path, ...] = ()  # where a worker finds the user's modules, the last of them first
    parent_pid: int = field(default_factory=os.getpid)

    @classmethod
    def chosen_in(cls, composer: Composer, overrides: Sequence[str], out: Path) -> "Launcher":
        overrides = [*overrides, f"hydra.sweep.dir={literal(out.resolve())}"]
        first = composer.compose(overrides, RunMode.MULTIRUN)
        config = composer.compose(with_launcher_defaults(first, overrides), RunMode.MULTIRUN)
        with as_job(config):
            settings = OmegaConf.to_container(config.hydra.launcher, resolve=True)
        assert isinstance(settings, dict)
        code_dirs = (composer.user_dir,) if composer.user_dir else ()
        name = config.hydra.runtime.choices["hydra/launcher"]
        return cls(name, {str(key): value for key, value in settings.items()}, out.resolve(), code_dirs)

    @property
    def width(self) -> int:
        """How many jobs it suits to run at once."""
        if self.name == "joblib":
            return joblib.effective_n_jobs(self.settings["n_jobs"])
        return {"basic": 1, "submitit_local": joblib.cpu_count()}.get(self.name, CLUSTER_WIDTH)

    @property
    def has_workers(self) -> bool:
        """Or else its jobs run one by one, in this process."""
        return self.name not in ("basic", "joblib") or self.width > 1

    def map(self, jobs: Sequence[Job], advice: str = "") -> None:
        """Run jobs that a command has made itself. `advice` says how to go on after a stop or a failure."""
        # Unpickled only once the worker can import the user's modules.
        packed = [(job.label, job.folder, pickle.dumps(job.work)) for job in jobs]

        def task(_: DictConfig) -> float | None:
            label, folder, work = packed[HydraConfig.get().job.num]
            return self.run_job(Job(label, folder, lambda: pickle.loads(work)()))

        ConfigStore.instance().store("_chosen", self.settings, "hydra/launcher")
        overrides = ["hydra/launcher=_chosen", f"hydra.sweep.dir={literal(self.out / JOBS_FOLDER)}"]
        self.launch(Composer("base"), task, [*overrides, f"+job=range({len(jobs)})"], len(jobs), advice)
        self.raise_failures(len(jobs), advice)

    def launch(
        self,
        composer: Composer,
        task: Callable[[DictConfig], float | None],
        overrides: Sequence[str],
        count: int | None,
        advice: str,
    ) -> None:
        """It returns even if jobs fail."""
        if self.name == "joblib" and count:  # a worker that has had no job dies of Ctrl-C, and takes the rest
            overrides = [*overrides, f"hydra.launcher.n_jobs={min(count, self.width)}"]
        in_workers = self.has_workers and (self.name, count) != ("joblib", 1)
        for folder in run_folder.containing(self.out, ERROR):
            (folder / ERROR).unlink()
        with (
            signals.stopping_jobs(self.out / STOP, advice, in_workers=in_workers),
            contextlib.suppress(JobFailed),
        ):
            try:
                composer.run_hydra(task, ["--multirun", *overrides])
            except RuntimeError as error:  # submitit's, when there is no Slurm or it loses a job
                raise HoverPilotError(f"hydra/launcher={self.name} failed: {error}") from None

    def run_job(self, job: Job) -> float | None:
        """In whichever process Hydra calls its task."""
        in_worker, outcome = os.getpid() != self.parent_pid, "failed"
        try:
            with contextlib.ExitStack() as stack:
                if in_worker:
                    self._set_up_worker(stack, job.folder)
                cost = job.work()
            outcome = "finished"
            return cost
        except KeyboardInterrupt:
            outcome = "stopped"
            if not in_worker:
                raise
            if (self.out / STOP).exists():
                return None
            write_atomic(job.folder / ERROR, f"{job.label} ({job.folder}): it was told to stop.")
            raise JobFailed("stopped") from None
        except Exception as error:
            said = str(error) if isinstance(error, HoverPilotError) else repr(error)
            write_atomic(
                job.folder / ERROR, f"{job.label} ({job.folder}): {said}\n\n{traceback.format_exc()}"
            )
            raise JobFailed(said) from None
        finally:
            if job.label:
                print(f"Job {HydraConfig.get().job.num} {outcome}: {job.label}", file=sys.stderr)

    def raise_failures(self, count: int, advice: str) -> None:
        failed = run_folder.containing(self.out, ERROR)
        for folder in failed:
            summary = (folder / ERROR).read_text("utf-8").partition("\n\nTraceback")[0]
            print(f"Failed: {summary}", file=sys.stderr)
        said = f"{len(failed)} of the jobs failed. Each has an {ERROR} in its folder."
        if len(failed) == count and not run_folder.containing(self.out, run_folder.METRICS):
            raise Mistake(said)
        if failed:
            raise HoverPilotError(f"{said} {advice}".strip())

    def _set_up_worker(self, stack: contextlib.ExitStack, folder: Path) -> None:
        parent_is_here = self.name in ("joblib", "submitit_local")
        stack.enter_context(signals.as_worker(self.out / STOP, self.parent_pid if parent_is_here else None))
        with contextlib.chdir(HydraConfig.get().runtime.cwd):
            prepare_process()
        for code_dir in self.code_dirs:
            user_code.trust(code_dir, first=True)
        # Side by side, progress bars would garble each other.
        folder.mkdir(parents=True, exist_ok=True)
        log = stack.enter_context((folder / "job.log").open("a", encoding="utf-8"))
        stack.enter_context(contextlib.redirect_stdout(log))


def with_launcher_defaults(config: DictConfig, overrides: Sequence[str]) -> list[str]:
    """Ours, from conf/hydra/preset/. No defaults list can depend on the choice of launcher."""
    choices = config.hydra.runtime.choices
    name = choices["hydra/launcher"]
    has_some = "hydra/preset" in choices and (CONF / f"hydra/preset/{name}.yaml").exists()
    return [f"hydra/preset={name}", *overrides] if has_some else list(overrides)

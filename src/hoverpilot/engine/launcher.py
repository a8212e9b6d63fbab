"""Hands jobs to the launcher that hydra/launcher= chose. A worker runs the plan that it is sent."""

import contextlib
import copy
import os
import pickle
import sys
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import joblib
from hydra._internal.callbacks import Callbacks
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.core.utils import JobReturn, JobStatus
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig, OmegaConf, open_dict

from hoverpilot.common import run_folder, user_code
from hoverpilot.common.files import write_atomic
from hoverpilot.config.compose import Composer, as_job
from hoverpilot.config.overrides import as_text, literal
from hoverpilot.engine import signals
from hoverpilot.engine.process import prepare_process
from hoverpilot.errors import ConfigError, HoverPilotError, JobsFailed, Mistake
from hoverpilot.study.plans import Plan

CLUSTER_WIDTH = 8
BATCH = 1000  # each job is sent all of its batch, and Slurm's arrays hold no more by default
LOG, STOP = "job.log", ".stop"


class Job(NamedTuple):
    label: str  # printed as it ends, unless it is empty
    folder: Path
    work: Callable[[], float | None]  # it must pickle, as it may run on another machine
    plan: Plan  # Hydra's callbacks get this as the job's config


class _Failed(HoverPilotError):
    """Plain enough to cross from a worker, which the job's own error may not be."""


@dataclass(frozen=True)
class Launcher:
    composer: Composer
    config: DictConfig  # as composed for a sweep
    out: Path
    parent_pid: int = field(default_factory=os.getpid)

    @classmethod
    def chosen_in(cls, composer: Composer, overrides: Sequence[str], out: Path) -> "Launcher":
        overrides = [*overrides, f"hydra.sweep.dir={literal(out.resolve())}"]
        config = composer.compose(composer.with_launcher_defaults(overrides), RunMode.MULTIRUN)
        with as_job(config):  # a job's config will lack the keys that these may refer to
            OmegaConf.set_readonly(config.hydra, False)
            for part in (config.hydra.launcher, config.hydra.callbacks, config.hydra.job.env_set):
                OmegaConf.resolve(part)
        return cls(composer, config, out.resolve())

    @property
    def name(self) -> str:
        return self.config.hydra.runtime.choices["hydra/launcher"]

    @property
    def width(self) -> int:
        """How many jobs it suits to run at once."""
        if self.name == "joblib":
            return joblib.effective_n_jobs(self.config.hydra.launcher.n_jobs)
        return {"basic": 1, "submitit_local": joblib.cpu_count()}.get(self.name, CLUSTER_WIDTH)

    @property
    def has_workers(self) -> bool:
        """Or else its jobs run one by one, in this process."""
        return self.name not in ("basic", "joblib") or self.width > 1

    def suited_to(self, plans: Sequence[Any]) -> "Launcher":
        """Jobs in RealFlight run one at a time."""
        if not any(hasattr(plan, "simulator") and plan.simulator.name == "realflight" for plan in plans):
            return self
        if self.has_workers and self.config.hydra.launcher.get("n_jobs") != -1:
            raise ConfigError(
                f"hydra/launcher={self.name} runs jobs at once, but RealFlight has one aircraft. "
                "Add hydra/launcher=basic."
            )
        return self._at_most(1)

    def save(self) -> None:
        """As Hydra does for a sweep. `train resume=` knows a sweep by this file."""
        write_atomic(self.out / run_folder.SWEEP, OmegaConf.to_yaml(self.config))

    def into(self, out: Path) -> "Launcher":
        return replace(self, out=out.resolve())

    def _at_most(self, jobs: int) -> "Launcher":
        config = copy.deepcopy(self.config)
        if self.name == "joblib":
            config.hydra.launcher.n_jobs = min(jobs, self.width)
        return replace(self, config=config)

    def launch(self, jobs: Sequence[Job], advice: str = "") -> None:
        """A failure stops no other job. `advice` says how to go on after one, or after a stop."""
        size, failures = self.config.hydra.sweeper.get("max_batch_size") or -1, []
        size = size if size > 0 else BATCH
        for first in range(0, len(jobs), size):
            # A joblib worker that has had no job dies of Ctrl-C, and takes the rest with it.
            launcher = self._at_most(len(batch := jobs[first : first + size]))
            with signals.stopping_jobs(self.out / STOP, advice, in_workers=launcher.has_workers):
                ended = launcher._launch_batch(batch, first, advice)
            failures += [one for one in ended if one.status == JobStatus.FAILED]
        for failure in failures:
            try:
                failure.return_value  # noqa: B018, as it raises the job's error
            except Exception as error:
                print(f"Failed: {error}", file=sys.stderr)
        said = f"{len(failures)} of the jobs failed. Each has its traceback in its {LOG}."
        if failures and not run_folder.containing(self.out, run_folder.METRICS):
            raise Mistake(said)
        if failures:
            raise JobsFailed(f"{said} {advice}".strip())

    def _launch_batch(self, jobs: Sequence[Job], first: int, advice: str) -> Sequence[JobReturn]:
        config = OmegaConf.masked_copy(self.config, "hydra")
        config.hydra.sweep.dir = as_text(str(self.out))
        is_watched = bool(config.hydra.callbacks or config.hydra.output_subdir)
        batch: Any = _Batch(self.worker(), {n: _pack(job, is_watched) for n, job in enumerate(jobs, first)})
        context = HydraContext(config_loader=batch, callbacks=Callbacks(config))
        launcher = Plugins.instance().instantiate_launcher(context, batch.run, config)
        try:
            return launcher.launch([[str(number)] for number in batch.jobs], first)
        except BrokenExecutor:
            raise HoverPilotError(
                "The system ended a worker, most likely for lack of memory. Run fewer jobs at once, with "
                f"hydra.launcher.n_jobs={max(self.width // 2, 1)}. {advice}".strip()
            ) from None
        except RuntimeError as error:  # submitit's, when there is no Slurm or it loses a job
            raise HoverPilotError(f"hydra/launcher={self.name} failed: {error} {advice}".strip()) from None

    def worker(self) -> "Worker":
        code_dirs = (*filter(None, [self.composer.user_dir]), self.out / run_folder.SOURCE)
        return Worker(self.out, code_dirs, self.parent_pid, self.name in ("joblib", "submitit_local"))


@dataclass(frozen=True)
class Worker:
    """Runs a job in whichever process Hydra calls its task."""

    out: Path
    code_dirs: tuple[Path, ...]  # where it finds the user's modules, the last of them first
    parent_pid: int
    parent_is_here: bool

    def run(self, label: str, folder: Path, work: Callable[[], float | None]) -> float | None:
        apart, outcome = os.getpid() != self.parent_pid, "failed"
        try:
            with contextlib.ExitStack() as stack:
                if apart:
                    self._set_up(stack, folder)
                cost = work()
            outcome = "finished"
            return cost
        except KeyboardInterrupt:
            outcome = "stopped"
            if not apart:
                raise
            if (self.out / STOP).exists():
                return None
            raise _Failed(f"{label} ({folder}): it was told to stop.") from None
        except Exception as error:
            with contextlib.suppress(OSError), (folder / LOG).open("a", encoding="utf-8") as log:
                traceback.print_exc(file=log)
            said = str(error) if isinstance(error, HoverPilotError) else repr(error)
            raise _Failed(f"{label} ({folder}): {said}") from None
        finally:
            if label:
                print(f"Job {HydraConfig.get().job.num} {outcome}: {label}", file=sys.stderr)

    def _set_up(self, stack: contextlib.ExitStack, folder: Path) -> None:
        stack.enter_context(signals.as_worker(self.out / STOP, self.parent_pid * self.parent_is_here))
        with contextlib.chdir(HydraConfig.get().runtime.cwd):
            prepare_process()
        for code_dir in self.code_dirs:
            user_code.trust(code_dir, first=True)
        # Side by side, progress bars would garble each other.
        log = stack.enter_context((folder / LOG).open("a", encoding="utf-8"))
        stack.enter_context(contextlib.redirect_stdout(log))


class _Packed(NamedTuple):
    label: str
    folder: Path
    work: bytes  # unpickled only once the worker can import the user's modules
    overrides: tuple[str, ...]
    config: dict[str, Any]


def _pack(job: Job, is_watched: bool) -> _Packed:
    config = as_text(job.plan.to_tree()) if is_watched else {}
    return _Packed(job.label, job.folder, pickle.dumps(job.work), job.plan.overrides, config)


@dataclass(frozen=True)
class _Batch:
    """Stands in for Hydra's config loader, which a launcher asks for each job's config."""

    worker: Worker
    jobs: dict[int, _Packed]

    def load_sweep_config(self, sweep: DictConfig, numbers: list[str]) -> DictConfig:
        job, config = self.jobs[int(numbers[0])], copy.deepcopy(sweep)
        config.hydra.sweep.subdir = as_text(str(job.folder))
        config.hydra.overrides.task = list(job.overrides)
        with open_dict(config):
            config.update(job.config)
        return config

    def run(self, _: DictConfig) -> float | None:
        job = self.jobs[HydraConfig.get().job.num]
        return self.worker.run(job.label, job.folder, lambda: pickle.loads(job.work)())

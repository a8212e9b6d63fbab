"""Hands jobs to the launcher that hydra/launcher= chose. A worker runs the plan that it is sent."""

import contextlib
import copy
import os
import pickle
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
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

from hoverpilot.common import modules, run_folder, user_code
from hoverpilot.common.files import write_atomic
from hoverpilot.config.compose import Composer, as_job
from hoverpilot.config.overrides import as_text, literal
from hoverpilot.errors import ConfigError, HoverPilotError, JobsFailed, Mistake
from hoverpilot.jobs import signals
from hoverpilot.jobs.process import prepare_process
from hoverpilot.plans import records
from hoverpilot.plans.base import Flying, Plan, in_real_time

CLUSTER_WIDTH = 8
BATCH = 1000  # jobs a launch: each job is sent its whole batch, and Slurm's arrays hold no more by default
LOG, STOP = "job.log", ".stop"

# Between two jobs, joblib replaces a worker whose memory has grown. No job is lost.
warnings.filterwarnings("ignore", "A worker stopped while some jobs were given to the executor")


class Job(NamedTuple):
    label: str  # printed as it ends, unless it is empty
    folder: Path
    work: Callable[[], object]  # it must pickle, as it may run on another machine
    plan: Plan  # Hydra gets this as the job's config


class _Failed(HoverPilotError):
    """A job's error as text, which can be sent back from a worker. The error itself may not pickle."""


@dataclass(frozen=True)
class Launcher:
    """Runs the jobs of the study in `out`."""

    composer: Composer
    config: DictConfig  # as composed for a sweep
    out: Path
    parent_pid: int = field(default_factory=os.getpid)

    @classmethod
    def chosen_in(cls, composer: Composer, overrides: Sequence[str], out: Path) -> "Launcher":
        overrides = [*overrides, f"hydra.sweep.dir={literal(out.resolve())}"]
        config = composer.compose(composer.with_launcher_defaults(overrides), RunMode.MULTIRUN).config
        with as_job(config):  # Hydra is handed only its own part, and these may refer to the rest
            OmegaConf.set_readonly(config.hydra, False)
            for part in (config.hydra.launcher, config.hydra.callbacks):
                OmegaConf.resolve(part)
        return cls(composer, config, out.resolve())

    @property
    def name(self) -> str:
        return self.config.hydra.runtime.choices["hydra/launcher"]

    @property
    def width(self) -> int:
        """The number of jobs to run at once."""
        if self.name == "joblib":
            return joblib.effective_n_jobs(self.config.hydra.launcher.n_jobs)
        return {"basic": 1, "submitit_local": joblib.cpu_count()}.get(self.name, CLUSTER_WIDTH)

    @property
    def has_workers(self) -> bool:
        """Whether its jobs run in other processes. If not, they run one by one in this process."""
        return self.name not in ("basic", "joblib") or self.width > 1

    def suited_to(self, plans: Sequence[Any]) -> "Launcher":
        """This launcher, limited to one job at a time if any of the plans flies in real time."""
        in_the_air = [plan for plan in plans if isinstance(plan, Flying) and plan.flies]
        if not any(in_real_time(plan.simulator) for plan in in_the_air):
            return self
        learn_first = self.name == "joblib" and all(getattr(plan, "flights", None) for plan in in_the_air)
        is_asked_for = self.has_workers and self.config.hydra.launcher.get("n_jobs") != -1 and not learn_first
        if is_asked_for and any(plan.simulator.name == "realflight" for plan in in_the_air):
            raise ConfigError(
                f"hydra/launcher={self.name} runs jobs at once, but RealFlight has one aircraft. "
                "Add hydra/launcher=basic."
            )
        return self if is_asked_for else self._at_most(1)

    def save(self) -> None:
        """Writes multirun.yaml, as Hydra does. `train resume=` knows a sweep by this file."""
        write_atomic(self.out / run_folder.SWEEP, OmegaConf.to_yaml(self.config))

    @contextlib.contextmanager
    def multirun(self) -> Iterator[None]:
        """Tells Hydra's callbacks that a sweep begins, and that it has ended."""
        callbacks, name = Callbacks(self.config), self.composer.config_name
        callbacks.on_multirun_start(self.config, config_name=name)
        yield
        callbacks.on_multirun_end(self.config, config_name=name)

    def into(self, out: Path) -> "Launcher":
        return replace(self, out=out.resolve())

    def _at_most(self, jobs: int) -> "Launcher":
        config = copy.deepcopy(self.config)
        if self.name == "joblib":
            config.hydra.launcher.n_jobs = min(jobs, self.width)
        return replace(self, config=config)

    def launch(self, jobs: Sequence[Job], advice: str = "") -> None:
        """Runs the jobs. A failure stops no other, and `advice` says how to go on after one or a stop."""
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
        batch: Any = _Batch(self._worker(), dict(enumerate(map(_pack, jobs), first)))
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

    def _worker(self) -> "Worker":
        code_dirs = (*filter(None, [self.composer.user_dir]), self.out / run_folder.SOURCE)
        return Worker(self.out, code_dirs, self.parent_pid, self.name in ("joblib", "submitit_local"))


@dataclass(frozen=True)
class Worker:
    """Runs a job in whichever process Hydra calls its task."""

    out: Path
    code_dirs: tuple[Path, ...]  # where it finds the user's modules, the last of them first
    parent_pid: int
    parent_is_here: bool

    def run(self, job: "_Packed") -> object:
        label, folder = job.label, job.folder
        apart, outcome = os.getpid() != self.parent_pid, "failed"
        try:
            with contextlib.ExitStack() as stack:
                if apart:
                    self._set_up(stack, folder)
                    modules.forget(records.code_names(job.config))  # a worker may outlive an edit
                cost = pickle.loads(job.work)()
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
    config: dict[str, Any]
    hydra: bytes | None  # Hydra's own settings, if the job was composed by itself


def _pack(job: Job) -> _Packed:
    return _Packed(job.label, job.folder, pickle.dumps(job.work), job.plan.to_tree(), job.plan.hydra)


@dataclass(frozen=True)
class _Batch:
    """Stands in for Hydra's config loader, which a launcher asks for each job's config."""

    worker: Worker
    jobs: dict[int, _Packed]

    def load_sweep_config(self, sweep: DictConfig, numbers: list[str]) -> DictConfig:
        job = self.jobs[int(numbers[0])]
        config = pickle.loads(job.hydra) if job.hydra else copy.deepcopy(sweep)
        OmegaConf.set_readonly(config.hydra, False)
        with open_dict(config):
            config.update(as_text(job.config))
        config.hydra.mode, config.hydra.launcher = RunMode.MULTIRUN, sweep.hydra.launcher
        config.hydra.sweep.dir = sweep.hydra.sweep.dir
        config.hydra.sweep.subdir = as_text(os.path.relpath(job.folder, self.worker.out))
        config.hydra.overrides.task = job.config["overrides"]
        return config

    def run(self, _: DictConfig) -> object:
        return self.worker.run(self.jobs[HydraConfig.get().job.num])

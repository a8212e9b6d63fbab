"""Hands a command to `hydra.main`, and turns the config that Hydra gives a job into its plan."""

import contextlib
import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import hydra
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from hoverpilot.cli.command import Command
from hoverpilot.common.environment import environment
from hoverpilot.config import policies
from hoverpilot.config.compose import VERSION_BASE, Composer
from hoverpilot.config.quoting import PATH_KEYS
from hoverpilot.config.resolve import resolve
from hoverpilot.config.yaml_files import explained
from hoverpilot.study.tracking import store_uri


@dataclass(frozen=True)
class App:
    command: Command
    composer: Composer
    config_name: str

    def call(self, task: Callable[[DictConfig], Any], arguments: Sequence[str]) -> None:
        typed, sys.argv = sys.argv, ["hoverpilot", *arguments]  # hydra.main reads nothing else
        root = logging.getLogger()
        handlers, level = root.handlers.copy(), root.level
        try:
            with (
                self.composer.alone(),
                environment(HYDRA_FULL_ERROR="1"),
                explained(self.composer.files().values()),
            ):
                hydra.main(str(self.composer.main_dir), self.config_name, VERSION_BASE)(task)()
        finally:
            sys.argv, root.handlers = typed, handlers
            root.setLevel(level)

    def plan(self, config: DictConfig, out: Path) -> Any:
        """Paths are the user's, even where hydra.job.chdir has moved the job."""
        job = HydraConfig.get()
        moved = Path.cwd() != Path(job.runtime.cwd)
        with contextlib.chdir(job.runtime.cwd):
            request = self.composer.request_of(self.command.name, config, job)
            if moved:
                paths = [
                    key for key in PATH_KEYS if (one := request.tree.get(key)) and policies.is_local(one)
                ]
                whole = {key: str(Path(str(request.tree[key])).absolute()) for key in paths}
                request, out = replace(request, tree=request.tree | whole), out.absolute()
            return resolve(self.command.plan, request, out)

    def run(self, plan: Any, *more: Any) -> float | None:
        with contextlib.ExitStack() as stack:
            if Path.cwd() != Path(started_in := HydraConfig.get().runtime.cwd):
                with contextlib.chdir(started_in):
                    stack.enter_context(environment(MLFLOW_TRACKING_URI=store_uri()))
            return self.command.run(plan, *more)


@contextlib.contextmanager
def as_job(composed: DictConfig) -> Iterator[None]:
    """So that `${hydra:...}` means what it will in the job."""
    shared = HydraConfig.instance()
    before = shared.cfg
    shared.set_config(composed)
    try:
        with explained(()):
            yield
    finally:
        shared.cfg = before

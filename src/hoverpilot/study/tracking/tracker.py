"""Opens an experiment, and starts and finds its runs."""

import contextlib
import functools
import os
import re
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path

import filelock
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException

from hoverpilot import stored
from hoverpilot.common import run_folder
from hoverpilot.errors import HoverPilotError
from hoverpilot.study.tracking.run import FOLDER_TAG, Run
from hoverpilot.study.tracking.store import ARTIFACTS, advice_on, brief, prepare, sqlite_file, store_uri

DEFAULT_EXPERIMENT = "hoverpilot"


class Tracker:
    """./mlflow.db, or MLFLOW_TRACKING_URI."""

    def __init__(self, experiment: str | None) -> None:
        """With no experiment, it only finds runs."""
        self._uri = store_uri()
        self._shown = sqlite_file(self._uri) or self._uri.rpartition("@")[2]  # without any password
        with self._starting(), contextlib.ExitStack() as stack:
            artifacts = None
            if store := sqlite_file(self._uri):
                stack.enter_context(filelock.FileLock(f"{store}.lock", timeout=120))
                prepare(store)
                artifacts = store.with_name(ARTIFACTS).as_uri()
            self._client = MlflowClient(self._uri)
            self._experiment_id = "" if experiment is None else self._find_experiment(experiment, artifacts)

    def start_run(self, name: str, tags: Mapping[str, object], parent: str | None = None) -> Run:
        every = {**tags, **_git_tags(), "mlflow.parentRunId": parent}
        with self._starting():
            tags = {key: str(value) for key, value in every.items() if value is not None}
            run = self._client.create_run(self._experiment_id, run_name=name, tags=tags)
        return Run(self._client, run.info)

    def run_of(self, out: Path, name: str, tags: Mapping[str, object], parent: str | None = None) -> Run:
        """The run that this folder began with. A new folder, or a copy of another, gets a new run."""
        run = self.find_run(run_folder.mlflow_run_id(out))
        if run and run.belongs_to(out):
            run.reopen()
        else:
            run = self.start_run(name, tags, parent)
        run.tag(FOLDER_TAG, str(out.resolve()))
        try:
            run_folder.update_record(out, mlflow_run_id=run.id)
        except OSError:
            run.end("FAILED")
            raise
        return run

    @contextlib.contextmanager
    def group(self, folder: Path, command: str) -> Iterator[Run]:
        """The run that the jobs of a sweep or a search go under. None of them is left RUNNING."""
        with self.run_of(folder, f"{command}-{folder.resolve().name}", {"command": command}) as parent:
            try:
                yield parent
            finally:
                for job in run_folder.containing(folder, run_folder.RUN):
                    if job != folder and not run_folder.finished(job):
                        run = self.find_run(run_folder.mlflow_run_id(job))
                        if run and run.belongs_to(job):
                            run.abandon()

    def find_run(self, run_id: str | None) -> Run | None:
        with self._starting():
            try:
                if run_id and (info := self._client.get_run(run_id).info).lifecycle_stage == "active":
                    return Run(self._client, info)
            except MlflowException as error:
                if error.error_code != "RESOURCE_DOES_NOT_EXIST":
                    raise
        return None

    def _find_experiment(self, name: str, artifacts: str | None) -> str:
        if name == DEFAULT_EXPERIMENT and (number := os.environ.get("MLFLOW_EXPERIMENT_ID")):
            name = self._client.get_experiment(number).name
        if (found := self._client.get_experiment_by_name(name)) is not None:
            if found.lifecycle_stage != "active":
                raise HoverPilotError(
                    f"The experiment {name!r} has been deleted in the MLflow store at {self._shown}. Choose "
                    f"another experiment=, or run `mlflow experiments restore -x {found.experiment_id}`."
                )
            return found.experiment_id
        try:
            # The tag opens the UI in its view for training runs.
            tags = {"mlflow.experimentKind": "custom_model_development"}
            return self._client.create_experiment(name, artifacts, tags)
        except MlflowException as error:
            if error.error_code != "RESOURCE_ALREADY_EXISTS":
                raise
            return self._client.get_experiment_by_name(name).experiment_id  # another job was quicker

    @contextlib.contextmanager
    def _starting(self) -> Iterator[None]:
        try:
            yield
        except HoverPilotError:
            raise
        except Exception as error:
            problem = f"Cannot use the MLflow store at {self._shown}: {brief(error)}"
            raise HoverPilotError(f"{problem}\n{advice_on(self._uri, error)}") from None


def fetch_sources(run_id: str) -> tuple[Path, Path] | None:
    """Local folders that hold a training run's config.yaml, and its YAML and Python."""
    run = Tracker(None).find_run(run_id) if re.fullmatch(r"[0-9a-f]{32}", run_id) else None
    folder = Path("outputs", "fetched", run_id)
    if not run or not (config := run.fetch(folder, *stored.PLAN_ARTIFACTS)):
        return None
    return config.parent, run.fetch(folder, run_folder.SOURCE) or config.parent


@functools.cache
def _git_tags() -> dict[str, str]:
    """Of the checkout that this code runs from, or else of the working folder."""

    def git(*words: str) -> str:
        said = subprocess.check_output(["git", *words], cwd=folder, text=True, stderr=subprocess.DEVNULL)
        return said.strip()

    for folder in (Path(__file__).parent, Path.cwd()):  # noqa: B007
        with contextlib.suppress(OSError, subprocess.SubprocessError):
            commit = git("rev-parse", "HEAD")
            changes = git("--no-optional-locks", "status", "--porcelain", "-uno")
            return {"mlflow.source.git.commit": commit, "mlflow.source.git.dirty": str(bool(changes)).lower()}
    return {}

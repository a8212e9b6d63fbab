"""Opens an experiment, and starts and finds its runs."""

import contextlib
import logging
import os
import re
import subprocess
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import filelock
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException

from hoverpilot.common import run_folder
from hoverpilot.common.background import uninterrupted
from hoverpilot.errors import HoverPilotError
from hoverpilot.plans import migrations
from hoverpilot.tracking.run import Run
from hoverpilot.tracking.store import ARTIFACTS, advice_on, brief, prepare, sqlite_file, store_uri

log = logging.getLogger(__name__)
DEFAULT_EXPERIMENT = "hoverpilot"
_FOLDER_TAG = "folder"
_ORIGIN = "first_run_id"  # a run's id in the first store that logged it, by which any other store knows it


class _Client:
    """An MlflowClient whose calls Ctrl-C cannot cut short. That would leave a SQLite store locked."""

    def __init__(self, uri: str) -> None:
        self._client = uninterrupted(lambda: MlflowClient(uri))

    def __getattr__(self, name: str) -> Any:
        call = getattr(self._client, name)
        return lambda *given, **named: uninterrupted(lambda: call(*given, **named))


class Tracker:
    """An experiment in ./mlflow.db, or in the store at MLFLOW_TRACKING_URI."""

    def __init__(self, experiment: str | None, *, sees_others: bool = True) -> None:
        """With no experiment, it can only find runs.

        It finds those of other experiments if it `sees_others`.
        """
        self._uri, self._sees_others = store_uri(), sees_others
        self._shown = sqlite_file(self._uri) or self._uri.rpartition("@")[2]  # without any password
        with self._starting(), contextlib.ExitStack() as stack:
            artifacts = None
            if store := sqlite_file(self._uri):
                stack.enter_context(filelock.FileLock(f"{store}.lock", timeout=120))
                prepare(store)
                artifacts = store.with_name(ARTIFACTS).as_uri()
            self._client = _Client(self._uri)
            self._experiment_id = "" if experiment is None else self._find_experiment(experiment, artifacts)

    @contextlib.contextmanager
    def new_run(self, name: str, tags: Mapping[str, object], parent: str | None = None) -> Iterator[Run]:
        with contextlib.ExitStack() as stack:
            yield uninterrupted(lambda: stack.enter_context(self._create(name, tags, parent)))

    @contextlib.contextmanager
    def running(
        self, folder: Path, name: str, tags: Mapping[str, object], parent: str | None = None
    ) -> Iterator[Run]:
        """The run of a folder that is being written to.

        A new folder, or a copy of another, gets a new run.
        """

        def begin() -> Run:
            run = self.run_of(folder)
            is_a_copy = run is not None and not _belongs_to(run, folder)
            origin = None if is_a_copy else _origin_of(folder)
            if run and not is_a_copy:
                stack.enter_context(run).reopen()
            else:
                run = stack.enter_context(self._create(name, {**tags, _ORIGIN: origin}, parent))
            run.tag(_FOLDER_TAG, str(folder.resolve()))
            run_folder.update_record(folder, mlflow_run_id=run.id, **{_ORIGIN: origin or run.id})
            return run

        with contextlib.ExitStack() as stack:
            yield uninterrupted(begin)

    @contextlib.contextmanager
    def showing(
        self, folder: Path, name: str, tags: Mapping[str, object], parent: str | None = None
    ) -> Iterator[Run]:
        """The run of a folder that is only being read, which is made if this store lacks it."""
        if not (origin := _origin_of(folder)):
            opened: contextlib.AbstractContextManager[Run] = self.running(folder, name, tags, parent)
        elif run := self.run_of(folder):
            opened = run
        else:
            opened = self.new_run(name, {**tags, _ORIGIN: origin, _FOLDER_TAG: folder.resolve()}, parent)
        with opened as run:
            yield run

    @contextlib.contextmanager
    def study(self, folder: Path, command: str) -> Iterator[Run]:
        """The run that a study's jobs go under. None of them is left RUNNING."""
        with self.running(folder, f"{command}-{folder.resolve().name}", {"command": command}) as parent:
            try:
                yield parent
            finally:
                with parent.surviving():
                    for run in self.search(
                        f"tags.`mlflow.parentRunId` = '{parent.id}' AND status = 'RUNNING'"
                    ):
                        run.end("KILLED")

    def run_of(self, folder: Path) -> Run | None:
        """The run that shows a folder in this store, whichever store the folder was first logged to."""
        origin = _origin_of(folder)
        if run := self.find_run(run_folder.record(folder).get("mlflow_run_id")) or self.find_run(origin):
            return run
        return next(iter(self.search(f"tags.{_ORIGIN} = '{origin}'")), None) if origin else None

    def find_run(self, run_id: str | None) -> Run | None:
        with self._starting():
            try:
                if run_id and (info := self._client.get_run(run_id).info).lifecycle_stage == "active":
                    is_seen = self._sees_others or info.experiment_id == self._experiment_id
                    return Run(self._client, info) if is_seen else None
            except MlflowException as error:
                if error.error_code != "RESOURCE_DOES_NOT_EXIST":
                    raise
        return None

    def search(self, condition: str) -> list[Run]:
        """The runs that meet a condition, in MLflow's search syntax."""
        with self._starting():
            experiments = [self._experiment_id]
            if self._sees_others:
                experiments = [one.experiment_id for one in self._client.search_experiments()]
            return [Run(self._client, run.info) for run in self._client.search_runs(experiments, condition)]

    def warn_of_local_files(self, run: Run) -> None:
        """A server keeps a run's files only if its experiment was made through that server's proxy."""
        location = run.stored().info.artifact_uri
        if self._uri.startswith("http") and re.match(r"file:|/|[A-Za-z]:[/\\]", location):
            log.warning(
                "This experiment keeps its files in %s, so they go to this computer's disk and not to the "
                "server. An experiment keeps the place that it was made with. Give a new experiment=NAME, "
                "on a server that was started without --no-serve-artifacts.",
                location.partition(run.id)[0],
            )

    def _create(self, name: str, tags: Mapping[str, object], parent: str | None) -> Run:
        """A run goes in its parent's experiment, where the UI can show it under that parent."""
        every = {**tags, **self._git_tags, "mlflow.parentRunId": parent}
        experiment = found.experiment_id if (found := self.find_run(parent)) else self._experiment_id
        with self._starting():
            tags = {key: str(value) for key, value in every.items() if value is not None}
            return Run(self._client, self._client.create_run(experiment, run_name=name, tags=tags).info)

    @cached_property
    def _git_tags(self) -> dict[str, str]:
        """The commit of the checkout that this code runs from, or else of the working folder."""
        for folder in (Path(__file__).parent, Path.cwd()):
            with contextlib.suppress(OSError, subprocess.SubprocessError):
                commit = _git(folder, "rev-parse", "HEAD")
                changes = _git(folder, "--no-optional-locks", "status", "--porcelain", "-uno")
                return {
                    "mlflow.source.git.commit": commit,
                    "mlflow.source.git.dirty": str(bool(changes)).lower(),
                }
        return {}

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
    """Downloads a training run. Returns the folders of its config.yaml, and of its YAML and Python."""
    run = Tracker(None).find_run(run_id) if re.fullmatch(r"[0-9a-f]{32}", run_id) else None
    folder = Path("outputs", "fetched", run_id)
    if not run or not (config := run.fetch(folder, *migrations.PLAN_ARTIFACTS)):
        return None
    return config.parent, run.fetch(folder, run_folder.SOURCE) or config.parent


def _origin_of(folder: Path) -> str | None:
    record = run_folder.record(folder)
    origin = str(record.get(_ORIGIN) or record.get("mlflow_run_id"))
    return origin if re.fullmatch(r"[\w-]{8,}", origin) else None  # as it goes into a search


def _belongs_to(run: Run, folder: Path) -> bool:
    """Whether `folder` is the run's own, perhaps after a move, and not a copy of a folder that still is."""
    stored = run.stored()
    if _FOLDER_TAG not in stored.data.tags:  # with no way to tell, a finished run's results are left alone
        return stored.info.status != "FINISHED"
    owner = Path(stored.data.tags[_FOLDER_TAG])
    return owner == folder.resolve() or _origin_of(owner) != _origin_of(folder)


def _git(folder: Path, *words: str) -> str:
    return subprocess.check_output(["git", *words], cwd=folder, text=True, stderr=subprocess.DEVNULL).strip()

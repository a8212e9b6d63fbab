"""MLflow. A store that is out of reach at the start is an error; one that fails later only warns."""

import contextlib
import functools
import logging
import os
import sqlite3
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import filelock

from hoverpilot.common import run_folder
from hoverpilot.common.environment import environment
from hoverpilot.common.files import write_json
from hoverpilot.common.validation import flatten
from hoverpilot.errors import HoverPilotError

log = logging.getLogger(__name__)

STORE = "mlflow.db"
Point = tuple[str, float, int]  # key, value, step
_MAX_METRICS, _MAX_PARAMS, _MAX_VALUE = 1000, 100, 6000  # MLflow's limits for one request
_ENVIRONMENT = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    # With MLflow's own values, a server that is down blocks for four minutes.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "5",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
}


class Run:
    """As a context manager, it ends as FINISHED, FAILED or KILLED."""

    def __init__(self, client: Any, run_id: str) -> None:
        self._client, self.id = client, run_id
        self._unsent: list[Point] = []
        self._warned = False

    def __enter__(self) -> "Run":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.end("FINISHED" if kind is None else "FAILED" if issubclass(kind, Exception) else "KILLED")

    def log_config(self, config: dict[str, Any]) -> None:
        """A parameter cannot change, so a new value for one goes in the tag `now.<key>`."""
        from mlflow.entities import Param

        values = {key: str(value)[:_MAX_VALUE] for key, value in flatten(config).items()}
        with self._surviving():
            logged = self._client.get_run(self.id).data.params
            params = [Param(key, value) for key, value in values.items() if key not in logged]
            for start in range(0, len(params), _MAX_PARAMS):
                self._client.log_batch(self.id, params=params[start : start + _MAX_PARAMS])
            for key in [key for key in values if logged.get(key, values[key]) != values[key]]:
                self._client.set_tag(self.id, f"now.{key}", values[key])

    def log_points(self, points: Iterable[Point]) -> None:
        """Points that cannot be sent now go with the next ones."""
        from mlflow.entities import Metric

        self._unsent += points
        now_ms = int(time.time() * 1000)
        with self._surviving():
            while batch := self._unsent[:_MAX_METRICS]:
                self._client.log_batch(
                    self.id, metrics=[Metric(key, value, now_ms, step) for key, value, step in batch]
                )
                del self._unsent[:_MAX_METRICS]

    def log_scores(self, prefix: str, scores: Mapping[str, float | None], step: int = 0) -> None:
        self.log_points(
            (f"{prefix}/{name}", value, step) for name, value in scores.items() if value is not None
        )

    def log_files(self, paths: Iterable[Path], folder: str | None = None) -> None:
        with self._surviving():
            for path in paths:
                self._client.log_artifact(self.id, str(path), folder)

    def first_free(self, prefixes: Sequence[str], conditions: str) -> str:
        """The first prefix that holds no scores from other `conditions`, which it then keeps for these."""
        with self._surviving():
            tags = self._client.get_run(self.id).data.tags
            for prefix in prefixes:
                if tags.get(f"conditions/{prefix}", conditions) == conditions:
                    self._client.set_tag(self.id, f"conditions/{prefix}", conditions)
                    return prefix
        return prefixes[-1]

    def reopen(self) -> None:
        with self._surviving():
            self._client.update_run(self.id, status="RUNNING")

    def abandon(self) -> None:
        """For a run whose process may have died without a word."""
        with self._surviving():
            if self._client.get_run(self.id).info.status == "RUNNING":
                self.end("KILLED")

    def end(self, status: str) -> None:
        self.log_points([])
        with self._surviving():
            self._client.set_terminated(self.id, status)

    @contextlib.contextmanager
    def _surviving(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # whatever the store does, the work must not be lost to it
            if not self._warned:
                log.warning(
                    "MLflow failed (%s). The work goes on, and out= will hold its results.", _brief(error)
                )
            self._warned = True


class Tracker:
    """./mlflow.db, or MLFLOW_TRACKING_URI."""

    def __init__(self, experiment: str) -> None:
        for name, value in _ENVIRONMENT.items():
            os.environ.setdefault(name, value)
        from mlflow import MlflowClient

        self._uri = store_uri()
        self._shown = _sqlite_file(self._uri) or self._uri.rpartition("@")[2]  # without any password
        with self._starting(), contextlib.ExitStack() as stack:
            artifacts = None
            if store := _sqlite_file(self._uri):
                stack.enter_context(filelock.FileLock(f"{store}.lock", timeout=120))
                _prepare(store)
                artifacts = store.with_name("mlruns").as_uri()
            self._client = MlflowClient(self._uri)
            self._experiment_id = self._find_experiment(experiment, artifacts)

    def start_run(self, name: str, tags: Mapping[str, object], parent: str | None = None) -> Run:
        every = {**tags, "mlflow.source.git.commit": _git_commit(), "mlflow.parentRunId": parent}
        with self._starting():
            run = self._client.create_run(
                self._experiment_id,
                run_name=name,
                tags={k: str(v) for k, v in every.items() if v is not None},
            )
        return Run(self._client, run.info.run_id)

    def run_of(self, out: Path, name: str, tags: Mapping[str, object], parent: str | None = None) -> Run:
        """The run that this folder began with, or else a new one."""
        if run := self.find_run(run_folder.mlflow_run_id(out)):
            run.reopen()
            return run
        run = self.start_run(name, tags, parent)
        try:
            write_json(out / run_folder.RUN, {"mlflow_run_id": run.id})
        except OSError:
            run.end("FAILED")
            raise
        return run

    def find_run(self, run_id: str | None) -> Run | None:
        from mlflow.exceptions import MlflowException

        with self._starting():
            try:
                if run_id and self._client.get_run(run_id).info.lifecycle_stage == "active":
                    return Run(self._client, run_id)
            except MlflowException as error:
                if error.error_code != "RESOURCE_DOES_NOT_EXIST":
                    raise
        return None

    def _find_experiment(self, name: str, artifacts: str | None) -> str:
        from mlflow.exceptions import MlflowException

        if (found := self._client.get_experiment_by_name(name)) is not None:
            if found.lifecycle_stage != "active":
                raise HoverPilotError(
                    f"The experiment {name!r} has been deleted in the MLflow store at {self._shown}. Choose "
                    f"another experiment=, or run `mlflow experiments restore -x {found.experiment_id}`."
                )
            return found.experiment_id
        try:
            # The tag opens the UI in its view for training runs.
            return self._client.create_experiment(
                name, artifacts, {"mlflow.experimentKind": "custom_model_development"}
            )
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
            advice = f"Start the server, or unset MLFLOW_TRACKING_URI to use ./{STORE}."
            if isinstance(self._shown, Path):
                advice = "Check that its disk has space and can be written to, or set MLFLOW_TRACKING_URI."
            raise HoverPilotError(
                f"Cannot use the MLflow store at {self._shown}: {_brief(error)}\n{advice}"
            ) from None


def store_uri() -> str:
    """Which stays true if the working folder changes."""
    uri = os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{STORE}"
    file, query = _sqlite_file(uri), "".join(uri.partition("?")[1:])
    return _sqlite_uri(file) + query if file else uri


def _sqlite_file(uri: str) -> Path | None:
    from sqlalchemy import make_url

    return Path(make_url(uri).database or STORE).resolve() if uri.startswith("sqlite:///") else None


def _sqlite_uri(path: Path) -> str:
    return f"sqlite:///{quote(path.as_posix(), safe='/:')}"


def _prepare(store: Path) -> None:
    from mlflow import MlflowClient

    if not store.exists():
        # Built aside, because an interrupt during creation ruins a store. With no pool, it is closed after.
        with (
            tempfile.TemporaryDirectory(prefix=f".{store.name}-", dir=store.parent) as aside,
            environment(MLFLOW_SQLALCHEMYSTORE_POOLCLASS="NullPool"),
        ):
            MlflowClient(_sqlite_uri(Path(aside, STORE))).get_experiment_by_name("")
            Path(aside, STORE).replace(store)
    # Artifact paths are absolute, so point ours back beside the store if its folder has moved.
    # MLflow has no call for that, hence the SQL.
    here = store.with_name("mlruns").as_uri()
    with contextlib.closing(sqlite3.connect(store, timeout=60)) as database, database:
        ours = (
            "SELECT DISTINCT artifact_location FROM experiments WHERE artifact_location LIKE 'file:%/mlruns'"
        )
        for (old,) in database.execute(ours).fetchall():
            if old != here:
                database.execute(
                    "UPDATE experiments SET artifact_location = ? WHERE artifact_location = ?", (here, old)
                )
                database.execute(
                    "UPDATE runs SET artifact_uri = replace(artifact_uri, ?, ?)", (f"{old}/", f"{here}/")
                )


@functools.cache
def _git_commit() -> str | None:
    """Of the checkout that this code runs from, or else of the working folder."""
    for folder in (Path(__file__).parent, Path.cwd()):
        with contextlib.suppress(OSError, subprocess.SubprocessError):
            return subprocess.check_output(
                ["git", "rev-parse", "HEAD"], cwd=folder, text=True, stderr=subprocess.DEVNULL
            ).strip()
    return None


def _brief(error: Exception) -> str:
    return (str(error).strip().splitlines() or [repr(error)])[0][:160]

"""One MLflow run."""

import contextlib
import logging
import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from mlflow.entities import Metric, Param

from hoverpilot.common.validation import flatten
from hoverpilot.tracking.store import brief

log = logging.getLogger(__name__)

Point = tuple[str, float, int]  # key, value, step
_MAX_METRICS, _MAX_PARAMS = 1000, 100  # MLflow's limits for one request
_MAX_KEY, _MAX_VALUE = 240, 5000


def as_key(name: str) -> str:
    """A name in the characters that MLflow allows in a key. It refuses a whole batch for one other."""
    key = re.sub(r"[^\w./ -]", "_", name)[:_MAX_KEY]
    return re.sub(r"(^|(?<=/))(\.*(?=/|$)|\.\.)", "_", key)  # as it also reads a key as a path


class Run:
    """A run in the store. As a context manager, it ends as FINISHED, FAILED or KILLED."""

    def __init__(self, client: Any, info: Any) -> None:
        self._client, self.id, self.experiment_id = client, info.run_id, info.experiment_id
        self._unsent: list[Point] = []
        self.has_failed = False  # whether any call to the store has

    def __enter__(self) -> "Run":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.end("FINISHED" if kind is None else "FAILED" if issubclass(kind, Exception) else "KILLED")

    def stored(self) -> Any:
        """MLflow's own record of the run, as it is now."""
        return self._client.get_run(self.id)

    def tag(self, key: str, value: str) -> None:
        with self.surviving():
            self._client.set_tag(self.id, as_key(key), value[:_MAX_VALUE])

    def untag(self, key: str) -> None:
        with self.surviving():
            self._client.delete_tag(self.id, key)

    def save_view(self, experiment: str, state: str) -> None:
        with self.surviving():
            self._client.set_experiment_tag(experiment, f"mlflow.sharedViewState.{self.id}", state)

    def log_folder(self, folder: Path) -> None:
        with self.surviving():
            if folder.is_dir():
                self._client.log_artifacts(self.id, str(folder), folder.name)

    def fetch(self, folder: Path, *artifacts: str) -> Path | None:
        """Download the first of these that the run has."""
        for artifact in artifacts:
            beside = self._client.list_artifacts(self.id, artifact.rpartition("/")[0])
            if artifact in [one.path for one in beside]:
                folder.mkdir(parents=True, exist_ok=True)
                return Path(self._client.download_artifacts(self.id, artifact, str(folder)))
        return None

    def log_config(self, config: dict[str, Any]) -> None:
        """Logs settings as parameters. One cannot change, so a new value goes in the tag `now.<key>`."""
        values = {as_key(key): str(value)[:_MAX_VALUE] for key, value in flatten(config).items()}
        with self.surviving():
            logged = self.stored().data.params
            params = [Param(key, value) for key, value in values.items() if key not in logged]
            for start in range(0, len(params), _MAX_PARAMS):
                self._client.log_batch(self.id, params=params[start : start + _MAX_PARAMS])
            for key in [key for key in values if logged.get(key, values[key]) != values[key]]:
                self._client.set_tag(self.id, f"now.{key}", values[key])

    def log_points(self, points: Iterable[Point]) -> None:
        """Logs points of curves. Any that cannot be sent now go with the next ones."""
        self._unsent += points
        now_ms = int(time.time() * 1000)
        with self.surviving():
            while batch := self._unsent[:_MAX_METRICS]:
                metrics = [Metric(as_key(key), value, now_ms, step) for key, value, step in batch]
                self._client.log_batch(self.id, metrics=metrics)
                del self._unsent[:_MAX_METRICS]

    def log_missing_points(self, points: Sequence[Point]) -> None:
        """Logs those of the points that the run does not have yet."""
        with self.surviving():
            known = {as_key(key) for key, _, _ in points} & self.stored().data.metrics.keys()
            had = {(key, one.step) for key in known for one in self._client.get_metric_history(self.id, key)}
            self.log_points(point for point in points if (as_key(point[0]), point[2]) not in had)

    def has_value(self, key: str, value: float | None) -> bool:
        """Whether this value has ever been logged for a metric."""
        with self.surviving():
            return any(one.value == value for one in self._client.get_metric_history(self.id, as_key(key)))
        return False

    def log_scores(self, prefix: str, scores: Mapping[str, float | None], step: int = 0) -> None:
        self.log_points((f"{prefix}/{name}", one, step) for name, one in scores.items() if one is not None)

    def log_files(self, paths: Iterable[Path], folder: str | None = None) -> None:
        with self.surviving():
            for path in paths:
                self._client.log_artifact(self.id, str(path), folder)

    def first_free(self, prefixes: Sequence[str], conditions: str) -> str:
        """The first prefix that holds no scores from other `conditions`, which it then keeps for these."""
        with self.surviving():
            tags = self.stored().data.tags
            for prefix in prefixes:
                if tags.get(f"conditions/{prefix}", conditions) == conditions:
                    self._client.set_tag(self.id, f"conditions/{prefix}", conditions)
                    return prefix
        return prefixes[-1]

    def log_json(self, name: str, data: Mapping[str, Any]) -> None:
        with self.surviving():
            self._client.log_dict(self.id, data, name)

    def reopen(self) -> None:
        with self.surviving():
            self._client.update_run(self.id, status="RUNNING")

    def end(self, status: str) -> None:
        self.log_points([])
        with self.surviving():
            self._client.set_terminated(self.id, status)

    @contextlib.contextmanager
    def surviving(self) -> Iterator[None]:
        """Turns an error of the store into one warning."""
        try:
            yield
        except Exception as error:  # whatever the store does, the work must not be lost to it
            if not self.has_failed:
                message = "MLflow failed (%s). The work goes on, and out= will hold its results."
                log.warning(message, brief(error))
            self.has_failed = True

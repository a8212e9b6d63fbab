"""One MLflow run."""

import contextlib
import hashlib
import json
import logging
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mlflow.entities import Metric, Param

from hoverpilot.common import run_folder
from hoverpilot.common.validation import flatten
from hoverpilot.study.tracking.store import brief, ui_address

log = logging.getLogger(__name__)

Point = tuple[str, float, int]  # key, value, step
_MAX_METRICS, _MAX_PARAMS, _MAX_VALUE = 1000, 100, 6000  # MLflow's limits for one request
FOLDER_TAG, _WEIGHTS_TAG = "folder", "policy_sha256"
_TRAINING_VIEW = "workflowType=machine_learning"  # or the UI opens on its page for GenAI traces


_SAVED_VIEW, _RUNS_TAG = "mlflow.sharedViewState.", "runs_folder"


@dataclass(frozen=True)
class Summary:
    """A run that stands for all the seeds of one design."""

    design: str
    label: str
    runs_folder: Path
    colour: str
    settings: dict[str, Any]
    points: list[Point]
    files: list[Path]


def _digest(folder: Path) -> str:
    """A path may hold quotes, which MLflow's search cannot."""
    return hashlib.sha256(bytes(folder)).hexdigest()[:16]


def _summaries_of(runs_folder: Path) -> str:
    return f"tags.{_RUNS_TAG} = '{_digest(runs_folder)}'"


class Run:
    """As a context manager, it ends as FINISHED, FAILED or KILLED."""

    def __init__(self, client: Any, info: Any) -> None:
        self._client, self.id, self._experiment_id = client, info.run_id, info.experiment_id
        self._unsent: list[Point] = []
        self._warned = False

    def __enter__(self) -> "Run":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.end("FINISHED" if kind is None else "FAILED" if issubclass(kind, Exception) else "KILLED")

    @property
    def report_url(self) -> str:
        return f"{self._runs_url}/{self.id}/artifacts/{run_folder.REPORT}?{_TRAINING_VIEW}"

    def terms_url(self, runs_folder: Path | None = None) -> str:
        """A saved view of the reward terms' charts: of this run, or of a folder's latest summaries."""
        chosen = _summaries_of(runs_folder) if runs_folder else f"attributes.run_id = '{self.id}'"
        view = {"searchFilter": chosen, "chartsSearchFilter": "reward/"}
        with self.surviving():
            self._client.set_experiment_tag(self._experiment_id, f"{_SAVED_VIEW}{self.id}", json.dumps(view))
        return f"{self._runs_url}?viewStateShareKey={self.id}&compareRunsMode=CHART&{_TRAINING_VIEW}"

    @property
    def _runs_url(self) -> str:
        return f"{ui_address()}/#/experiments/{self._experiment_id}/runs"

    def add_summary(self, summary: Summary) -> None:
        """It is not a child of this run, as the UI folds those away."""
        tags = {"command": "design", "design": summary.design, "summary_of": self.id}
        tags |= {_RUNS_TAG: _digest(summary.runs_folder), "mlflow.runColor": summary.colour}
        name = f"{summary.label} (mean, {summary.runs_folder.name})"
        with self.surviving():
            made = self._client.create_run(self._experiment_id, run_name=name, tags=tags)
            with Run(self._client, made.info) as run:
                run.log_config(summary.settings)
                run.log_points(summary.points)
                run.log_files(summary.files)

    def delete_summaries(self, runs_folder: Path) -> None:
        with self.surviving():
            for chosen in (f"tags.summary_of = '{self.id}'", _summaries_of(runs_folder)):
                for old in self._client.search_runs([self._experiment_id], chosen):
                    self._client.delete_run(old.info.run_id)

    def tag(self, key: str, value: str) -> None:
        with self.surviving():
            self._client.set_tag(self.id, key, value)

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
        """A parameter cannot change, so a new value for one goes in the tag `now.<key>`."""
        values = {key: str(value)[:_MAX_VALUE] for key, value in flatten(config).items()}
        with self.surviving():
            logged = self._client.get_run(self.id).data.params
            params = [Param(key, value) for key, value in values.items() if key not in logged]
            for start in range(0, len(params), _MAX_PARAMS):
                self._client.log_batch(self.id, params=params[start : start + _MAX_PARAMS])
            for key in [key for key in values if logged.get(key, values[key]) != values[key]]:
                self._client.set_tag(self.id, f"now.{key}", values[key])

    def log_points(self, points: Iterable[Point]) -> None:
        """Points that cannot be sent now go with the next ones."""
        self._unsent += points
        now_ms = int(time.time() * 1000)
        with self.surviving():
            while batch := self._unsent[:_MAX_METRICS]:
                metrics = [Metric(key, value, now_ms, step) for key, value, step in batch]
                self._client.log_batch(self.id, metrics=metrics)
                del self._unsent[:_MAX_METRICS]

    def log_scores(self, prefix: str, scores: Mapping[str, float | None], step: int = 0) -> None:
        self.log_points((f"{prefix}/{name}", one, step) for name, one in scores.items() if one is not None)

    def log_files(self, paths: Iterable[Path], folder: str | None = None) -> None:
        with self.surviving():
            for path in paths:
                self._client.log_artifact(self.id, str(path), folder)

    def first_free(self, prefixes: Sequence[str], conditions: str) -> str:
        """The first prefix that holds no scores from other `conditions`, which it then keeps for these."""
        with self.surviving():
            tags = self._client.get_run(self.id).data.tags
            for prefix in prefixes:
                if tags.get(f"conditions/{prefix}", conditions) == conditions:
                    self._client.set_tag(self.id, f"conditions/{prefix}", conditions)
                    return prefix
        return prefixes[-1]

    def belongs_to(self, folder: Path) -> bool:
        """Whether `folder` is this run's, perhaps after a move, and not a copy of a folder that still is."""
        with self.surviving():
            run = self._client.get_run(self.id)
            if FOLDER_TAG not in run.data.tags:  # with no way to tell, leave a finished run's results alone
                return run.info.status != "FINISHED"
            owner = Path(run.data.tags[FOLDER_TAG])
            return owner == folder.resolve() or run_folder.mlflow_run_id(owner) != self.id
        return True

    def keep_for_weights(self, checksum: str) -> None:
        self.tag(_WEIGHTS_TAG, checksum)

    def holds_weights(self, checksum: str) -> bool:
        """Whether scores of these weights belong on this run."""
        with self.surviving():
            return self._client.get_run(self.id).data.tags.get(_WEIGHTS_TAG, checksum) == checksum
        return True

    def log_json(self, name: str, data: Mapping[str, Any]) -> None:
        with self.surviving():
            self._client.log_dict(self.id, data, name)

    def has_metrics(self) -> bool:
        with self.surviving():
            return bool(self._client.get_run(self.id).data.metrics)
        return True

    def reopen(self) -> None:
        with self.surviving():
            self._client.update_run(self.id, status="RUNNING")

    def abandon(self) -> None:
        """For a run whose process may have died without a word."""
        with self.surviving():
            if self._client.get_run(self.id).info.status == "RUNNING":
                self.end("KILLED")

    def end(self, status: str) -> None:
        self.log_points([])
        with self.surviving():
            self._client.set_terminated(self.id, status)

    @contextlib.contextmanager
    def surviving(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # whatever the store does, the work must not be lost to it
            if not self._warned:
                message = "MLflow failed (%s). The work goes on, and out= will hold its results."
                log.warning(message, brief(error))
            self._warned = True

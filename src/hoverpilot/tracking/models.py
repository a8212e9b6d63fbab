"""A policy as an MLflow model. Its data is the policy's own folder, so nothing is pickled."""

import atexit
import functools
import shutil
import tempfile
import warnings
from pathlib import Path
from typing import Any

import mlflow
import numpy as np
from mlflow.models import Model, ModelSignature
from mlflow.types import Schema, TensorSpec

from hoverpilot.common import run_folder
from hoverpilot.errors import ConfigError
from hoverpilot.pilots.policy import Policy
from hoverpilot.plans import migrations
from hoverpilot.tracking.run import Run
from hoverpilot.tracking.store import brief, store_uri
from hoverpilot.tracking.tracker import Tracker

NAME, DATA = "model", "policy"
_FILES = (run_folder.DESCRIPTION, run_folder.WEIGHTS, run_folder.CONFIG, run_folder.RUN)


def log_model(run: Run, trained: Path) -> None:
    policy = Policy.load(trained)

    def schema(**widths: int) -> Schema:
        named = policy.description.memory  # a lone tensor has no name, so that a bare array will do
        kind = np.dtype(np.float32)
        shapes = {name: (-1, size) for name, size in widths.items() if size}
        return Schema([TensorSpec(kind, shape, name if named else None) for name, shape in shapes.items()])

    signature = ModelSignature(
        schema(observation=policy.description.observation.size, memory=policy.memory_size),
        schema(sticks=4, next_memory=policy.memory_size),
    )
    with tempfile.TemporaryDirectory() as aside, run.surviving(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*input example")  # with one, it would load the model to try it
        (data := Path(aside, DATA)).mkdir()
        for name in [name for name in _FILES if (trained / name).exists()]:
            shutil.copy(trained / name, data)
        mlflow.pyfunc.save_model(
            Path(aside, NAME),
            loader_module=__name__,
            data_path=data,
            mlflow_model=Model(NAME, run.id),
            signature=signature,
            pip_requirements=[f"mlflow=={mlflow.__version__}"],  # HoverPilot is on no package index
        )
        run.log_folder(Path(aside, NAME))


@functools.cache
def _fetched(uri: str, store: str) -> Path:
    aside = tempfile.mkdtemp(prefix="hoverpilot-")
    atexit.register(shutil.rmtree, aside, ignore_errors=True)
    scheme, _, path = uri.partition(":/")
    run_id, _, artifact = path.strip("/").partition("/")
    if scheme == "runs" and not artifact:
        run = Tracker(None).find_run(run_id)
        if not (folder := run and run.fetch(Path(aside), *migrations.POLICY_ARTIFACTS)):
            raise ConfigError(f"{uri} is not a finished training run in MLflow's store.")
        run_folder.update_record(folder, mlflow_run_id=run_id)
        return folder
    try:
        Tracker(None)
        top = mlflow.artifacts.download_artifacts(uri, dst_path=aside, tracking_uri=store, registry_uri=store)
    except (mlflow.exceptions.MlflowException, OSError) as error:
        raise ConfigError(f"Cannot fetch {uri}: {brief(error)}") from None
    if not (found := run_folder.containing(Path(top), run_folder.DESCRIPTION)):
        raise ConfigError(f"{uri} holds no HoverPilot policy.")
    return found[0]


def fetch_model(uri: str) -> Path:
    """Downloads a policy, once, to a folder that lasts as long as the process.

    So every use of the URI in a command gets the same policy, even if an alias moves meanwhile.
    """
    return _fetched(uri, store_uri())


class _Model:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def get_raw_model(self) -> Policy:
        return self._policy

    def predict(self, given: Any, params: object = None) -> Any:
        if not self._policy.description.memory:
            return self._policy.predict(given).astype(np.float32)
        sticks, memory = self._policy.forward(given["observation"], given["memory"])
        return {"sticks": sticks, "next_memory": memory}


def _load_pyfunc(data_path: str) -> _Model:
    """Loads a stored policy for MLflow, which finds this function by its name and its module's name."""
    return _Model(Policy.load(data_path))

"""Locates the MLflow store, and creates or repairs a SQLite one."""

import contextlib
import os
import sqlite3
import tempfile
from pathlib import Path
from urllib.parse import quote, urlparse
from urllib.request import url2pathname

from mlflow import MlflowClient
from sqlalchemy import make_url

from hoverpilot.common.environment import environment

STORE, ARTIFACTS = "mlflow.db", "mlruns"
# Every run of HoverPilot has a `command` tag, and one of these parameters.
_OUR_RUNS = """
    SELECT DISTINCT run_uuid FROM runs JOIN tags USING (run_uuid) JOIN params USING (run_uuid)
    WHERE experiment_id = ? AND tags.key = 'command' AND params.key IN ('simulator.name', 'reward.name')
"""


def store_uri() -> str:
    """The store's URI. A SQLite file's path is absolute, so it outlasts a change of working folder."""
    uri = os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{STORE}"
    file, query = sqlite_file(uri), "".join(uri.partition("?")[1:])
    return _sqlite_uri(file) + query if file else uri


def sqlite_file(uri: str) -> Path | None:
    return Path(make_url(uri).database or STORE).resolve() if uri.startswith("sqlite:///") else None


def _sqlite_uri(path: Path) -> str:
    return f"sqlite:///{quote(path.as_posix(), safe='/:')}"


def prepare(store: Path) -> None:
    """Creates a SQLite store if there is none, and mends its artifact paths if it has moved."""
    if not store.exists():
        # Built aside, because an interrupt during creation ruins a store. With no pool, it is closed after.
        with (
            tempfile.TemporaryDirectory(prefix=f".{store.name}-", dir=store.parent) as aside,
            environment(MLFLOW_SQLALCHEMYSTORE_POOLCLASS="NullPool"),
        ):
            MlflowClient(_sqlite_uri(Path(aside, STORE))).get_experiment_by_name("")
            Path(aside, STORE).replace(store)
    with contextlib.closing(sqlite3.connect(store, timeout=60)) as database, database:
        _follow_move(database, store.with_name(ARTIFACTS))


def _follow_move(database: sqlite3.Connection, here: Path) -> None:
    """Points our experiments at `here`, if their files have moved there with the store.

    MLflow keeps absolute paths, and has no call to change them. After a move, old runs would list no
    artifacts, and new runs would write to the old folder.
    """
    experiments = "SELECT experiment_id, artifact_location FROM experiments WHERE artifact_location LIKE ?"
    for number, old in database.execute(experiments, (f"file:%/{ARTIFACTS}",)).fetchall():
        if old == here.as_uri() or Path(url2pathname(urlparse(old).path)).exists():
            continue
        if any((here / run).is_dir() for (run,) in database.execute(_OUR_RUNS, (number,))):
            database.execute(
                "UPDATE experiments SET artifact_location = ? WHERE experiment_id = ?",
                (here.as_uri(), number),
            )
            database.execute(
                "UPDATE runs SET artifact_uri = replace(artifact_uri, ?, ?) WHERE experiment_id = ?",
                (f"{old}/", f"{here.as_uri()}/", number),
            )


def advice_on(uri: str, error: Exception) -> str:
    """What to do about a store that could not be opened."""
    unset, said = f"unset MLFLOW_TRACKING_URI to use ./{STORE}", str(error)
    if "Can't locate revision" in said or "out-of-date database schema" in said:
        return (
            "Another version of MLflow has laid this store out. If that was a newer one, run "
            "`pip install -U mlflow`. If an older one, back the store up, and run `mlflow db upgrade`."
        )
    if sqlite_file(uri):
        return "Check that it is an MLflow store on a disk with space, and can be written to."
    if "://" not in uri or uri.startswith("file:"):
        return (
            f"That is a folder, which MLflow no longer takes as a store. Give a sqlite:/// URI, or {unset}."
        )
    if "timed out" in said:
        return "The server is too slow. MLFLOW_HTTP_REQUEST_TIMEOUT sets the seconds to wait."
    return f"Start the server, or {unset}."


def brief(error: Exception) -> str:
    return (str(error).strip().splitlines() or [repr(error)])[0][:160]

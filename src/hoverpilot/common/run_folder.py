"""What a command leaves in its out= folder, and who may write there."""

import contextlib
import hashlib
import itertools
import logging
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

import filelock

from hoverpilot.common.files import cannot_write, read_json, write_json
from hoverpilot.common.validation import Tree
from hoverpilot.errors import ConfigError, Mistake

log = logging.getLogger(__name__)

CONFIG = "config.yaml"  # the plan that ran
DESCRIPTION, WEIGHTS = "policy.json", "policy.safetensors"
CHECKPOINT = "checkpoint.safetensors"
CURVES = "curves.json"
METRICS = "metrics.json"  # written last, so it marks a finished run
RUN = "run.json"  # its MLflow run, the weights that its scores belong to, and why it failed if it did
ONNX = "policy.onnx"
EXAM = "exam.json"  # in an `evaluate` output: whose scores these are
AUDIT = "audit.json"
REPORT = "report.html"
EPISODES = "episodes.csv"
FLIGHTS = "flights"
FAILURES = "failures"  # a few failed flights of each exam
SOURCE = "source"  # the YAML and the user's Python that a run began with
TEACHER = "teacher"  # of a policy with memory
AIRCRAFT = "aircraft.yaml"
SWEEP = "multirun.yaml"  # as Hydra names it
PLANS = "plans.json"  # a study's list of jobs
EVALUATIONS = "evaluations"  # in a study, the exams that `evaluate runs=` gave its runs
EARLIER = "earlier"  # results that gave up their folder to another job
_LOCK, _MISTAKE = ".hoverpilot.lock", ".mistake.json"


def plan_file(command: str) -> str:
    """Where a command saves the plan that it ran."""
    return {"train": CONFIG, "search": "plan.yaml"}.get(command, f"{command}.yaml")


@contextlib.contextmanager
def claim(out: Path, writes: Sequence[str], advice: str = "") -> Iterator[None]:
    """Keeps other commands out, and refuses a folder that holds any of `writes`. It leaves no empty one."""
    if out.exists() and not out.is_dir():
        raise ConfigError(f"out={out} is a file, not a folder.")
    created = [folder for folder in (out, *out.parents) if not folder.exists()]
    try:
        with _locked(out):
            _set_mistake_aside(out, moving=bool(writes))
            if taken := [name for name in writes if (out / name).exists()]:
                raise ConfigError(
                    f"out={out} already holds {taken[0]}. Choose another folder, or delete that one{advice}."
                )
            before = set(out.iterdir())
            try:
                yield
            except Mistake:
                if writes and (made := set(out.iterdir()) - before):
                    write_json(out / _MISTAKE, sorted(path.name for path in made))
                raise
    finally:
        with contextlib.suppress(OSError):
            for folder in created:
                folder.rmdir()


@contextlib.contextmanager
def _locked(out: Path) -> Iterator[None]:
    lock = filelock.FileLock(out / _LOCK, timeout=0)
    try:
        out.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except filelock.Timeout:
        raise ConfigError(f"Another command is writing to out={out}. Choose another folder.") from None
    except OSError as error:
        raise cannot_write(out, error) from None
    try:
        yield
    finally:
        with contextlib.suppress(OSError):  # Windows removes it as it is released
            (out / _LOCK).unlink()
        lock.release()


def _set_mistake_aside(out: Path, *, moving: bool) -> None:
    if moving and (out / _MISTAKE).is_file():
        aside = next(path for n in itertools.count(1) if not (path := out / f"failed-{n}").exists())
        aside.mkdir()
        made = read_json(out / _MISTAKE)
        for path in [path for path in out.iterdir() if path.name in made]:
            path.rename(aside / path.name)
        log.info("What the failed run left is now in %s.", aside)
    (out / _MISTAKE).unlink(missing_ok=True)


def containing(top: Path, name: str, *, earlier_too: bool = False) -> list[Path]:
    """The folders under `top` that hold a file of this name, but for copies and results set aside."""
    aside = rf"failed-\d+|\.hydra|{SOURCE}/conf" + ("" if earlier_too else f"|{EARLIER}")
    found = sorted(path.parent for path in top.rglob(name))
    return [one for one in found if not re.search(rf"(^|/)({aside})(/|$)", one.relative_to(top).as_posix())]


def set_aside(folder: Path, home: Path) -> Path:
    """Moves a job's results into `home`/earlier, and returns their new folder."""
    places = (home / EARLIER / f"{folder.name}-{number}" for number in itertools.count(1))
    move(folder, aside := next(place for place in places if not place.exists()))
    return aside


def move(folder: Path, to: Path) -> None:
    """Moves a job's results to another folder. What was set aside inside its folder stays there."""
    to.mkdir(parents=True, exist_ok=True)
    for path in [path for path in folder.iterdir() if path.name != EARLIER]:
        shutil.move(path, to / path.name)
    if not any(folder.iterdir()):
        folder.rmdir()


def finished(folder: Path) -> bool:
    return (folder / METRICS).is_file()


def unfinish(folder: Path) -> None:
    """Removes the scores and the export of a run that is going on, as they will no longer describe it."""
    for name in (METRICS, EPISODES, ONNX):
        (folder / name).unlink(missing_ok=True)
    if record(folder):
        update_record(folder, policy_sha256=None, design=None)


def require_resumable(folder: Path) -> None:
    if (folder / WEIGHTS).exists() and not (folder / CHECKPOINT).exists():
        raise ConfigError(
            f"{folder} has lost its {CHECKPOINT}, so going on would start from nothing and replace its "
            f"policy. `train init={folder}` starts a new run from that policy."
        )


def with_its_sweep(folder: Path) -> Path:
    """The folder of the study that holds `folder`, or else `folder` itself."""
    folder = folder.resolve()
    studies = (one for one in folder.parents if (one / PLANS).is_file() or (one / SWEEP).is_file())
    return next(studies, folder)


def record(folder: Path) -> Tree:
    return read_json(folder / RUN) if (folder / RUN).is_file() else {}


def update_record(folder: Path, **values: object) -> None:
    write_json(folder / RUN, record(folder) | values)


def fingerprint(folder: Path) -> str:
    """The checksum of a policy's weights, which identifies it wherever its folder is moved."""
    return hashlib.sha256((folder / WEIGHTS).read_bytes()).hexdigest()


def has_its_weights(folder: Path) -> bool:
    """False if the weights in a run's folder are not those that the run was examined with."""
    examined = record(folder).get("policy_sha256")
    return examined is None or ((folder / WEIGHTS).is_file() and examined == fingerprint(folder))


def steps_trained(folder: Path) -> int:
    return (read_json(folder / METRICS) if finished(folder) else record(folder)).get("steps", 0)

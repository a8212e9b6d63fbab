import gc
import os
import shutil

import pytest
from filelock import FileLock
from hypothesis import settings
from matplotlib.figure import Figure
from playwright.sync_api import sync_playwright
from support import QUICK, read

from hoverpilot.__main__ import run as run_command
from hoverpilot.common.files import write_json
from hoverpilot.jobs.launcher import Launcher
from hoverpilot.reports import pictures

os.environ.update(
    MLFLOW_DISABLE_TELEMETRY="true",
    MLFLOW_MODEL_CATALOG_URI="",
    DVC_NO_ANALYTICS="1",
    ORT_DISABLE_TELEMETRY="1",
)
os.environ["LOKY_MAX_CPU_COUNT"] = "1"  # so a sweep runs in this process, unless its test asks for workers
for name in ("RFLINK_HOST", "RFLINK_PORT", "HYDRA_FULL_ERROR"):
    os.environ.pop(name, None)
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")
gc.set_threshold(100_000)  # each full collection walks all of PyTorch and MLflow
BLANK = {"png": b"", "pdf": b"", "svg": "<svg></svg>"}


@pytest.fixture(scope="session", autouse=True)
def shared(tmp_path_factory):
    """One folder for all of xdist's workers. It holds the MLflow store, which is slow to create."""
    base = tmp_path_factory.getbasetemp()
    folder = base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base
    os.environ["MLFLOW_TRACKING_URI"] = f"sqlite:///{(folder / 'mlflow.db').as_posix()}"
    return folder


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def pictures_only_where_asked_for(request, monkeypatch):
    """Drawing takes longer than a short run does."""
    if not request.node.get_closest_marker("pictures"):
        monkeypatch.setattr(pictures, "of_training", lambda *_: [])
        monkeypatch.setattr(Figure, "savefig", lambda _, file, format, **__: file.write(BLANK[format]))


def _once(out, command, *overrides):
    with FileLock(f"{out}.lock"):
        if not out.exists():
            assert run_command(command, [*overrides, f"out={out}"]) == 0
    return out


@pytest.fixture(scope="session")
def trained(shared):
    """The default run, in full."""
    return _once(shared / "trained", "train")


@pytest.fixture(scope="session")
def untrained(shared):
    """A run that is finished, and too short to have learnt anything."""
    return _once(shared / "untrained", "train", *QUICK)


@pytest.fixture(scope="session")
def collected(shared):
    return _once(shared / "collected", "collect", "simulator=twin", "seconds=120")


@pytest.fixture
def hoverpilot(capsys):
    """Runs a command in this process, checks its exit status, and returns all that it printed."""

    def run(command, *arguments, status=0):
        found = run_command(command, [str(argument) for argument in arguments])
        printed = "".join(capsys.readouterr())
        assert found == status, printed
        return printed

    return run


@pytest.fixture
def scoring(untrained, monkeypatch):
    """Given a function from a plan to its score, it returns the list of the plans that train."""

    def use(score_of, passes=1):
        trained = []

        def pretend(plan):
            trained.append(plan)
            plan.save()
            for name in ("curves.json", "policy.json", "policy.safetensors", "checkpoint.safetensors"):
                shutil.copy(untrained / name, plan.out)
            marks = {key: value for key, value in read(untrained / "metrics.json").items() if "/" not in key}
            write_json(plan.out / "metrics.json", marks | {"score": score_of(plan), "success_rate": passes})

        monkeypatch.setattr("hoverpilot.tracking.mirror._log_training", lambda _, folder, plan, study: study)
        monkeypatch.setattr(Launcher, "launch", lambda _, jobs, __: [pretend(job.plan) for job in jobs])
        return trained

    return use


@pytest.fixture
def browser():
    """A page in Chromium, which finds no host but this one."""
    program = os.environ.get("HOVERPILOT_CHROMIUM") or shutil.which("chromium")
    if not program:
        pytest.skip("needs `chromium` on the PATH, or HOVERPILOT_CHROMIUM")
    flags = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--enable-unsafe-swiftshader"]
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=flags) as chromium,
    ):
        yield chromium.new_page()

"""What the benchmarks share: a scratch folder, quiet commands, and the docs' tables."""

import contextlib
import io
import json
import os
import platform
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from hoverpilot.__main__ import run as run_command
from hoverpilot.jobs.process import prepare_process

ROOT = Path(__file__).resolve().parents[1]


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    """Work in a temporary folder, with an MLflow store of its own."""
    prepare_process()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["MLFLOW_TRACKING_URI"] = f"sqlite:///{Path(folder, 'mlflow.db').as_posix()}"
        yield Path(folder)


def run(command: str, out: Path, *overrides: str) -> dict[str, Any]:
    """Run a command in this process, and return its metrics."""
    with contextlib.redirect_stdout(io.StringIO()):
        if run_command(command, [*overrides, f"out={out}"]):
            raise RuntimeError(f"{command} {' '.join(overrides)} failed")
    return read(out / "metrics.json") if (out / "metrics.json").exists() else {}


def read(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes())


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows))


def publish(name: str, text: str) -> None:
    """Print `text`, and put it between its two `<!-- name -->` marks, in the manual or in results/."""
    print(text)
    mark, pages = f"<!-- {name} -->", [ROOT / "docs/results.md", *ROOT.glob("benchmarks/results/*.md")]
    (path,) = [page for page in pages if mark in page.read_text("utf-8")]
    before, _, after = path.read_text("utf-8").split(mark)
    path.write_text(f"{before}{mark}\n{text}\n\nMeasured on {_machine()}.\n{mark}{after}", "utf-8")


def _machine() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text("utf-8")) if info.exists() else None
    return f"{os.cpu_count()} cores of {model[1] if model else platform.processor()}, {platform.system()}"

"""The job of `new`: writes a project of the user's own."""

import contextlib
import json
import subprocess
from importlib import metadata
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

from hoverpilot.common.files import write_atomic
from hoverpilot.config.sources import CONF, PACKAGE
from hoverpilot.errors import ConfigError, WriteError

STARTER = PACKAGE / "starter"
# Copied into the project, so that they can be edited there, and so that `dvc exp run -S` reaches them.
SETTINGS = (
    "env/observation/body",
    "env/observation/compact",
    "env/boundary/cylinder",
    "env/readiness/trainer",
)
# Under their real names, git, DVC and our linters would act on them here.
_RENAMED = {
    "gitignore": ".gitignore",
    "dvcignore": ".dvcignore",
    "my_terms.txt": "my_terms.py",
    "dvc.txt": "dvc.yaml",
}


def write(folder: Path) -> None:
    sources = sorted(path for path in STARTER.rglob("*") if path.is_file())
    files = {
        folder / path.relative_to(STARTER).with_name(_RENAMED.get(path.name, path.name)): path.read_bytes()
        for path in sources
    }
    files |= {folder / f"conf/{name}.yaml": (CONF / f"{name}.yaml").read_bytes() for name in SETTINGS}
    files[folder / "requirements.txt"] = _requirement().encode()
    if taken := [place for place in files if place.exists()]:
        raise ConfigError(f"{taken[0]} exists already, so nothing was written. Choose another folder.")
    made = {one for place in files for one in (place, *place.parents) if not one.exists()}
    try:
        for place, content in files.items():
            write_atomic(place, content)
    except WriteError as error:
        for one in sorted(made, reverse=True):  # what is in a folder goes before it
            with contextlib.suppress(OSError):
                one.rmdir() if one.is_dir() else one.unlink()
        raise WriteError(str(error).replace("another out=", "another folder")) from None


def _requirement() -> str:
    """The text of requirements.txt. HoverPilot is on no index, so it names where this copy came from."""
    installed = metadata.distribution("hoverpilot")
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    url, commit = origin.get("url"), origin.get("vcs_info", {}).get("commit_id")
    if url and "dir_info" in origin:
        with contextlib.suppress(OSError, subprocess.CalledProcessError):  # unless it is no checkout
            folder = url2pathname(urlparse(url).path)
            head = ["git", "rev-parse", "HEAD"]
            commit = subprocess.check_output(head, cwd=folder, text=True, stderr=subprocess.DEVNULL).strip()
    pinned = f" @ git+{url}@{commit}" if commit else f" @ {url}" if url else f"=={installed.version}"
    return f"# HoverPilot {installed.version}\nhoverpilot[dvc]{pinned}\n"

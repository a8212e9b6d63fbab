"""Begin a project of your own, with a design, a term, a study and a dvc.yaml.

hoverpilot new my-study
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from hoverpilot.cli.process import guarded
from hoverpilot.common.files import write_atomic
from hoverpilot.errors import ConfigError

STARTER = Path(__file__).with_name("starter")
# Under their real names, git, DVC and our linters would act on them here.
_RENAMED = {"gitignore": ".gitignore", "my_terms.txt": "my_terms.py", "dvc.txt": "dvc.yaml"}


def run(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser("hoverpilot new", description=str(__doc__).splitlines()[0])
    parser.add_argument("folder", type=Path, metavar="DIR")
    folder = parser.parse_args(arguments).folder.expanduser()
    return guarded(lambda: _write(folder))


def _write(folder: Path) -> None:
    sources = sorted(path for path in STARTER.rglob("*") if path.is_file())
    places = [
        folder / path.relative_to(STARTER).with_name(_RENAMED.get(path.name, path.name)) for path in sources
    ]
    if taken := [place for place in places if place.exists()]:
        raise ConfigError(f"{taken[0]} exists already, so nothing was written. Choose another folder.")
    for source, place in zip(sources, places, strict=True):
        write_atomic(place, source.read_bytes())
    print(f"Wrote a project in {folder}. Next, in that folder: git init && dvc init && dvc repro")


if __name__ == "__main__":
    sys.exit(run(sys.argv[1:]))

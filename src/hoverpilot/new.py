"""Begin a project of your own, with a design, a term, a study and a dvc.yaml.

hoverpilot new my-study
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from hoverpilot.jobs import new_project
from hoverpilot.jobs.process import guarded


def run(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser("hoverpilot new", description=str(__doc__).splitlines()[0])
    parser.add_argument("folder", type=Path, metavar="DIR")
    folder = parser.parse_args(arguments).folder.expanduser()
    return guarded(lambda: _write(folder))


def _write(folder: Path) -> None:
    new_project.write(folder)
    print(f"Wrote a project in {folder}. Next, in that folder: git init && dvc init && dvc repro")


if __name__ == "__main__":
    sys.exit(run(sys.argv[1:]))

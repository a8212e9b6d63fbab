"""Run a study: collect, identify, train, evaluate and compare.

  python -m hoverpilot.pipeline pipelines/full.yaml --out outputs/full

`dvc repro` runs the same stages one at a time, and skips those that are up to date.
It needs the dvc extra: pip install ".[dvc]" in the checkout.
"""

import argparse
import contextlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from hoverpilot import tracking
from hoverpilot.jobs.process import guarded
from hoverpilot.studies import pipeline


def run(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser("python -m hoverpilot.pipeline", description=__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument(
        "study", type=Path, nargs="?", help="a file like pipelines/study.yaml; by default, dvc.yaml's"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument(
        "--stage", help="only one, for DVC: plan, or a file in DIR/plan such as train/balanced"
    )
    options = parser.parse_args(arguments)
    if not options.stage:
        return guarded(lambda: pipeline.run_all(options.study or pipeline.file_of_dvc(), options.out))
    workspace = Path.cwd()
    if (root := os.environ.get("DVC_ROOT")) and workspace.is_relative_to(Path(root, ".dvc")):
        with contextlib.chdir(workspace := Path(root)):  # or the runs would be deleted with DVC's copy
            os.environ["MLFLOW_TRACKING_URI"] = tracking.store_uri()
    return guarded(
        lambda: pipeline.run_stage(
            options.study or pipeline.file_of_dvc(), options.out, options.stage, workspace
        )
    )


if __name__ == "__main__":
    sys.exit(run(sys.argv[1:]))

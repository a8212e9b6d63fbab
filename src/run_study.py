"""What dvc.yaml runs. Python imports hoverpilot from beside a script, so each copy that `dvc exp run` makes
runs its own source, wherever the package is installed."""

import sys

from hoverpilot import pipeline

if __name__ == "__main__":
    sys.exit(pipeline.run(sys.argv[1:]))

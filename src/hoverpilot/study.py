"""Lets the MLflow models of releases up to e46ffb0 load.

Their MLmodel file names `hoverpilot.study.tracking.models` as the module that loads them.
"""

import sys

from hoverpilot.tracking import models

__path__: list[str] = []  # so that Python looks for modules under this one
sys.modules[f"{__name__}.tracking"] = sys.modules[__name__]
sys.modules[f"{__name__}.tracking.models"] = models

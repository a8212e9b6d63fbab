"""Links into MLflow's UI, and the saved view in which it compares designs."""

import json
import os
import re
from collections.abc import Sequence

from hoverpilot.common import run_folder

DESIGN_TAG = "variant"  # a run's name without its seed, which the view groups by
MOST_RUNS = 500  # an experiment's tag, which holds the view, is limited to 20,000 characters
_TRAINING_VIEW = "workflowType=machine_learning"  # or the UI opens on its page for GenAI traces
_SECTIONS = {
    "Score": "exam/score",
    "Measures, which can be compared between designs": "measure/",
    "Reward terms, in each design's own units": "reward/",
}


def to_report(experiment: str, run: str) -> str:
    return f"{_runs(experiment)}/{run}/artifacts/{run_folder.REPORT}?{_TRAINING_VIEW}"


def to_curves(experiment: str, run: str) -> str:
    return f"{_runs(experiment)}/{run}/model-metrics?{_TRAINING_VIEW}"


def to_view(experiment: str, key: str) -> str:
    return f"{_runs(experiment)}?viewStateShareKey={key}&compareRunsMode=CHART&{_TRAINING_VIEW}"


def view(runs: Sequence[str], score: str | None, curves: Sequence[str]) -> str:
    """The UI's state for charts of these runs. Each design is its mean, in a band that spans its seeds."""
    charts = [_chart("BAR", score, "Score")] if score else []
    for section, prefix in _SECTIONS.items():
        charts += [
            _chart("LINE", key, section)
            for key in curves
            if key.startswith(prefix) and key != "measure/alive"
        ]
    chosen = ",".join(f"'{run}'" for run in runs[:MOST_RUNS])
    state = {
        "searchFilter": f"attributes.run_id IN ({chosen})",
        "groupBy": {
            "aggregateFunction": "average",
            "groupByKeys": [{"mode": "tag", "groupByData": DESIGN_TAG}],
        },
        "runsHiddenMode": "SHOWALL",
        "compareRunSections": [
            {"uuid": name, "name": name, "display": True, "columns": 2} for name in _SECTIONS
        ],
        "compareRunCharts": charts,
        "isAccordionReordered": True,
    }
    return json.dumps(state, separators=(",", ":"))


def _chart(kind: str, key: str, section: str) -> dict[str, object]:
    chart = {"uuid": key, "type": kind, "metricKey": key, "metricSectionId": section}
    return chart | {"xAxisKey": "step", "lineSmoothness": 0, "useGlobalLineSmoothing": False}


def _runs(experiment: str) -> str:
    """The address is the tracking server's, without any password, or else that of `mlflow ui`."""
    uri = os.environ.get("MLFLOW_TRACKING_URI", "")
    address = (
        re.sub(r"//[^/]*@", "//", uri).rstrip("/") if uri.startswith("http") else "http://127.0.0.1:5000"
    )
    return f"{address}/#/experiments/{experiment}/runs"

"""MLflow. A store that is out of reach at the start is an error; one that fails later only warns."""

from hoverpilot.study.tracking.run import Run as Run
from hoverpilot.study.tracking.store import store_uri as store_uri
from hoverpilot.study.tracking.tracker import Tracker as Tracker
from hoverpilot.study.tracking.tracker import fetch_sources as fetch_sources

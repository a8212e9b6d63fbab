"""Fails if any design of a finished study scores below its floor in floors.yaml."""

import sys
from collections.abc import Iterator
from pathlib import Path

import yaml

from hoverpilot.reports import leaderboard

FLOORS = yaml.safe_load(Path(__file__).with_name("floors.yaml").read_bytes())


def misses(study: Path) -> Iterator[str]:
    designs = {design.name: design for design in leaderboard.load(study).designs}
    yield from (
        f"{name} is in only one of the study and floors.yaml" for name in designs.keys() ^ FLOORS.keys()
    )
    for name in designs.keys() & FLOORS.keys():
        design = designs[name]
        found = {
            "worst_calm": min(seed["success_rate"] for seed in design.metrics("twin/calm")),
            "calm": design.means("twin/calm")["success_rate"],
            "score": design.means("twin/scorecard")["score"],
            "error_m": design.means("twin/calm")["position_rms_m"],
        }
        for key, limit in FLOORS[name].items():
            if found[key] is None or (found[key] > limit if key == "error_m" else found[key] < limit):
                yield f"{name}: {key} is {found[key]}, against {limit}"


if __name__ == "__main__":
    sys.exit("\n".join(sorted(misses(Path(sys.argv[1])))) or print("Every design is above its floor."))

"""What each release stored still opens, and goes on. test_docs.py runs each release's examples."""

import importlib
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import SHORT_EXAM, read

from hoverpilot import config
from hoverpilot.flight.logs import load_flights
from hoverpilot.pilots.policy import Policy

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/policy"))


@pytest.fixture(params=RELEASES, ids=lambda release: release.name, autouse=True)
def release(request, in_empty_folder):
    shutil.copytree(request.param, ".", dirs_exist_ok=True)


def test_the_policy_scores_what_it_scored(hoverpilot):
    hoverpilot("evaluate", "policy=policy", "out=exam")
    then, now = read("policy/metrics.json"), read("exam/metrics.json")
    assert now == pytest.approx({name: then[name] for name in now}, rel=1e-3)
    hoverpilot("fly", "policy=policy", "simulator=emulator", "seconds=1")
    hoverpilot("train", "init=policy", "steps=1", *SHORT_EXAM)


@pytest.mark.parametrize(("run", "steps"), [("sweep/0", 3072), ("sac", 3072), ("link", 400)])
def test_a_checkpoint_goes_on(run, steps, hoverpilot):
    before, curve = Policy.load(run).weights, read(f"{run}/curves.json")["reward/total"]["value"]
    hoverpilot("train", f"resume={run}", f"steps={steps}")
    assert read(f"{run}/metrics.json")["steps"] == steps
    assert read(f"{run}/curves.json")["reward/total"]["value"][: len(curve)] == curve
    for name, values in Policy.load(run).weights.items():
        assert np.abs(values - before[name]).max() < 0.2


def test_the_flights_fit_the_aircraft_that_they_fitted(hoverpilot):
    assert sum(flight.duration_s for flight in load_flights("flights")) == pytest.approx(22, abs=0.05)
    hoverpilot("identify", "flights=flights", "out=again")
    then, now = (
        config.load_task([f"aircraft_file={fit}/aircraft.yaml"]).aircraft for fit in ("fit", "again")
    )
    assert now.parameters.trim == pytest.approx(then.parameters.trim, abs=0.01)


def test_the_sweep_ranks_as_it_ranked_and_goes_on(hoverpilot):
    then = read("sweep/metrics.json")
    hoverpilot("compare", "runs=sweep", "out=report")
    now = read("report/metrics.json")
    for name, scores in then.items():
        assert now[name]["twin/calm"] == scores["twin/calm"]
        assert "emulator/calm" in now[name]
    hoverpilot("train", "resume=sweep", "steps=3072")
    assert read("sweep/1/metrics.json")["steps"] == 3072


def test_the_designs_compose():
    Path("mine/reward").mkdir(parents=True)
    for design in Path("designs").iterdir():
        shutil.copy(design, f"mine/reward/old_{design.name}")
        assert (
            config.load_task([f"reward=old_{design.stem}"], "mine").reward.terms["position_penalty"].weight
            > 0
        )


def test_the_public_names_import():
    for line in Path("names.txt").read_text("utf-8").splitlines():
        module, *names = line.split()
        assert [name for name in names if not hasattr(importlib.import_module(module), name)] == []

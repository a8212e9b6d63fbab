"""`train flights=`: fly once, and train every design from those flights."""

import shutil
from pathlib import Path

import pytest
import yaml
from support import ROOT, SHORT_EXAM, dead_port, read, write

from hoverpilot import config, pipeline
from hoverpilot.errors import ConfigError
from hoverpilot.flight.logs import load_flights
from hoverpilot.jobs.launcher import Launcher
from hoverpilot.reports import leaderboard

BRIEF = ("algo=sac", "algo.ground_updates=8", "algo.moved_targets_m=[1]")


def test_it_flies_only_its_exam_and_any_steps_on_top(collected, hoverpilot):
    given = (*BRIEF, "simulator=emulator", f"flights={collected}", *SHORT_EXAM)
    assert "in the air for 0.0 minutes" in hoverpilot("train", *given, "out=runs/ground")
    assert (read("runs/ground/metrics.json")["steps"], Path("runs/ground/training_flights").exists()) == (
        0,
        False,
    )
    curves = read("runs/ground/curves.json")
    assert (curves["train/n_updates"]["value"], curves["reward/alive_bonus"]["value"]) == ([8], [6])
    hoverpilot("train", *given, "steps=40", "+algo.params.min_gradient_steps=1", "out=runs/flown")
    assert sum(len(flight) - 1 for flight in load_flights("runs/flown/training_flights")) <= 40
    assert read("runs/flown/curves.json")["train/n_updates"]["value"][-1] >= 16


def test_the_flights_content_is_part_of_the_design_and_the_verdict_says_what_was_asked(collected, hoverpilot):
    shutil.copytree(collected, "copy")
    link = (*BRIEF, "simulator=emulator", *SHORT_EXAM, "+algo.params.min_gradient_steps=1", "steps=8")
    for seed, given in enumerate(([f"flights={collected}"], ["flights=copy"], [])):
        hoverpilot("train", *link, *given, f"seed={seed}", f"out=runs/{seed}")
    compared = leaderboard.load(Path("runs"))
    assert sorted(len(design.runs) for design in compared.designs) == [1, 2]
    assert "not whether a learner can find that alone, and a design's seeds share" in compared.notes[-1]
    max(Path("copy/flights").iterdir()).unlink()
    assert "holds other flights" in hoverpilot("train", "resume=runs/1", "steps=16", status=2)


@pytest.mark.parametrize(
    ("overrides", "advice"),
    [
        (["algo=ppo"], "Give algo=sac"),
        (["simulator=twin"], "simulator=realflight or emulator"),
        (["env.rate_hz=25"], "Add env.rate_hz=50"),
        (["env.controls=[throttle]"], r"Add env.controls=\[aileron,elevator,throttle,rudder\]"),
        ([f"flights={ROOT}/tests/releases/1c1a4a4/flights"], "holds 22 s of flying.*at least 60 s"),
        (["reward.terms.spin_penalty.ramp={until:1}"], "spin_penalty.ramp=null"),
    ],
)
def test_flights_that_it_cannot_use_are_refused_with_what_to_do(overrides, advice, collected):
    with pytest.raises(ConfigError, match=advice):
        config.load_plan("train", ["algo=sac", "simulator=emulator", f"flights={collected}", *overrides])


def test_an_exams_flights_count_only_if_their_folder_is_named(trained, collected):
    def checksum(folder):
        return config.load_plan(
            "train", ["algo=sac", "simulator=emulator", f"flights={folder}"]
        ).flights_sha256

    with pytest.raises(ConfigError, match="only the flights of exams"):
        checksum(trained)
    shutil.copytree(trained, "study/run")
    shutil.copytree(collected, "study/collect")
    assert checksum("study") == checksum(collected) != checksum("study/run/flights")


def test_a_sweep_learns_on_every_core_with_no_link_and_queues_for_its_exams(
    collected, hoverpilot, monkeypatch
):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")
    launched, launch = [], Launcher.launch

    def one_by_one(launcher, jobs, advice):
        launched.append((launcher.width, len(list(Path("sweep").glob("*/policy.json")))))
        launch(launcher._at_most(1), jobs, advice)

    monkeypatch.setattr(Launcher, "launch", one_by_one)
    sweep = ("-m", *BRIEF, f"flights={collected}", *SHORT_EXAM, "reward=balanced,classic", "out=sweep")
    with dead_port() as port:
        hoverpilot(
            "train",
            *sweep,
            "simulator=realflight",
            f"simulator.port={port}",
            "env.readiness.timeout_s=0.1",
            status=1,
        )
    assert launched == [(2, 0), (1, 2)]


def test_the_link_study_flies_once_and_a_new_design_flies_only_its_exam(monkeypatch, capsys):
    monkeypatch.setattr("hoverpilot.jobs.recorded_flights.LEAST_S", 1)
    study = yaml.safe_load((ROOT / "pipelines/link.yaml").read_bytes()) | {"designs": {"a": []}, "seeds": [0]}
    study["collect"]["overrides"] = [*BRIEF, "steps=200", "algo.params.learning_starts=99"]
    study["train"]["overrides"] = list(BRIEF)
    study["evaluate"] |= {"exams": ["calm"], "overrides": list(SHORT_EXAM)}
    write("dvc.yaml", "vars: [study.yaml]")
    flown = []
    for designs in ({"a": []}, {"a": [], "b": ["reward=classic"]}):
        write("study.yaml", yaml.safe_dump(study | {"designs": designs}))
        assert pipeline.run(["--out", "results"]) == 0
        flown.append({path: path.stat().st_mtime_ns for path in Path("results").rglob("*.parquet")})
    assert flown[0].items() < flown[1].items()
    assert {path.parts[1:3] for path in flown[1].keys() - flown[0].keys()} == {("evaluate", "b")}
    assert not list(Path("results/train").rglob("*.parquet"))
    assert sorted(read("results/report/metrics.json")) == ["a", "b"]
    assert "It will be in the air for 0.1 minutes" in capsys.readouterr().out


def test_an_ablation_learns_from_flights(collected, hoverpilot):
    given = (*BRIEF, "simulator=emulator", f"flights={collected}", *SHORT_EXAM)
    printed = hoverpilot("ablate", *given, "vary=[spin_penalty.weight]", "levels=[2]", "seeds=1", "out=out")
    assert "These designs learnt from recorded flights" in printed


@pytest.mark.slow
def test_three_minutes_of_flight_teach_the_learner_and_then_another_design(hoverpilot):
    link = (
        "algo=sac",
        "simulator=emulator",
        "simulator.physics=jsbsim",
        "simulator.airframe=park",
        "episodes=2",
    )
    hoverpilot("train", *link, "out=first")
    hoverpilot("train", *link, "flights=first", "reward=aggressive", "out=second")
    assert [read(f"{run}/metrics.json")["success_rate"] for run in ("first", "second")] == [1, 1]
    assert read("first/metrics.json")["steps"] <= 9000

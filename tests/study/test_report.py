"""Comparisons of runs whose scores are written by hand, so that the right answer is known."""

import json
import re
import shutil
from pathlib import Path

import pytest
import yaml
from support import SHORT_EXAM, plan, read

from hoverpilot.errors import ConfigError
from hoverpilot.study.exam.scores import mean_of
from hoverpilot.study.report import comparison, drawing, verdict


@pytest.fixture
def study(untrained):
    """`steady` is the more exact in calm air, and `bold` recovers more often."""
    designs = {"steady": ("smooth", 0.6, 0.01, 0.1), "bold": ("aggressive", 0.9, 0.02, 0.15)}
    for name, (reward, recovery, error, movement) in designs.items():
        for seed in range(4):
            folder = Path(shutil.copytree(untrained, f"runs/{name}/{seed}"))
            stored = plan("train", f"reward={reward}").to_tree() | {"name": name, "seed": seed}
            (folder / "config.yaml").write_text(yaml.safe_dump(stored), "utf-8")
            calm = read(folder / "metrics.json") | {
                "success_rate": 1,
                "survival_rate": 1,
                "stick_movement": movement,
            }
            calm = {key: calm[key] for key in calm if "/" not in key} | {
                "position_rms_m": error + seed / 1000
            }
            exams = dict.fromkeys(("calm", "gusts", "latency"), calm) | {
                "recovery": calm | {"success_rate": recovery}
            }
            exams["scorecard"] = mean_of([*exams.values()])
            flat = {f"{exam}/{key}": value for exam, own in exams.items() for key, value in own.items()}
            (folder / "metrics.json").write_text(json.dumps(calm | flat), "utf-8")
    return Path("runs")


def test_the_scorecard_ranks_unless_an_exam_is_named(study):
    def ranking(rank_by):
        return [design.name for design in comparison.load(study, rank_by=rank_by).designs]

    assert [ranking(one) for one in (None, "calm", "twin/recovery")] == [
        ["bold", "steady"],
        ["steady", "bold"],
        ["bold", "steady"],
    ]
    with pytest.raises(ConfigError, match=r"rank_by=storm.*twin/recovery"):
        ranking("storm")


def test_the_verdict_says_who_wins_where_how_and_at_what_price(study):
    compared = comparison.load(study)
    assert verdict.headline(compared) == "bold wins on the scorecard."
    said = " ".join(verdict.reasons(compared))
    for words in (
        "98% of its episodes",
        "against 90%",
        "recovery (90% against 60%)",
        "stick_movement_penalty.weight is 0 against 2",
        "50% more stick movement",
    ):
        assert words in said
    shutil.rmtree(study / "bold/3")
    shutil.rmtree(study / "steady/3")
    assert "1 more seed of each would settle it" in " ".join(verdict.reasons(comparison.load(study)))


def test_only_the_settings_that_differ_are_shown(study):
    rows = comparison.differences(comparison.load(study).designs)
    assert rows["position_penalty.weight"] == [2, 1.4]
    assert not {"spin_penalty.weight", "seed", "name", "algo"} & rows.keys()


def test_every_evaluate_result_is_shown_by_simulator_aircraft_and_exam(study, hoverpilot):
    for number, where in enumerate(
        [
            ("policy=runs/bold/0", "aircraft=foamy"),
            ("policy=runs/bold/0", "simulator=emulator"),
            ("policy=runs/bold/0", "simulator=emulator", "simulator.airframe=foamy"),
            ("policy=pid", "exam=gusts", "aircraft=foamy"),
        ]
    ):
        hoverpilot("evaluate", *where, *SHORT_EXAM, f"out=runs/exam{number}")
    assert "PID pilot" in hoverpilot("compare", "runs=runs", "out=report")
    scores = read("report/metrics.json")["bold"]
    for number, place in enumerate(("twin/foamy/calm", "emulator/trainer/calm", "emulator/foamy/calm")):
        assert scores[place]["position_rms_m"] == round(
            read(f"runs/exam{number}/metrics.json")["position_rms_m"], 4
        )
    page = Path("report/report.html").read_text("utf-8")
    assert "gusts in the twin, on foamy" in page
    assert re.search(r"<h2>(.*?)</h2>", page)[1] == "bold wins on the scorecard."


@pytest.mark.parametrize("pale", [False, True])
def test_no_two_share_a_colour(pale):
    assert len({drawing.colour(index, pale=pale) for index in range(60)}) == 60

import functools
import shutil
from pathlib import Path

import pandas as pd
import pytest
from support import QUICK, ROOT, SHORT_EXAM, blocks, read, write

from hoverpilot import Study
from hoverpilot.errors import ConfigError
from hoverpilot.exams.scores import score
from hoverpilot.pilots.policy import Policy
from hoverpilot.reports import exam_flights


@pytest.fixture
def quick(monkeypatch):
    overrides = [*QUICK, "exam=recovery", "exam.release_s=0.2"]
    monkeypatch.setattr(Study, "run", functools.partial(Study.run, overrides=overrides))


def test_the_manuals_python_and_the_notebook_run_and_train_each_run_once(quick, capsys, hoverpilot):
    (example,) = [text for language, text in blocks(ROOT / "docs/exams.md") if language == "python"]
    exec(example, names := {})
    study = names["study"]
    assert sorted(zip(study.runs.design, study.runs.seed, strict=True)) == [
        (design, seed) for design in ("calm", "keen") for seed in range(3)
    ]
    assert len(study.episodes) == 12
    curve = study.curves.query("design == 'keen' and seed == 0 and curve == 'reward/total'")
    assert list(curve.value) == read("mine/0/curves.json")["reward/total"]["value"]
    pd.testing.assert_frame_equal(
        study.flights("keen", "recovery")[0].to_frame(),
        pd.read_parquet("mine/0/flights/flight-000000-00000.parquet"),
        atol=1e-5,
    )
    capsys.readouterr()
    for cell in read(ROOT / "docs/study.ipynb")["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert "0 jobs, beside 6 that are finished" in capsys.readouterr().out
    assert "2 jobs, beside 6" in hoverpilot("train", "resume=mine", "seeds=4")


def test_an_edited_design_takes_the_old_ones_place_and_the_old_run_is_kept(quick, capsys):
    Study.run({"mine": []}, seeds=1, out="out")
    study = Study.run({"mine": ["reward=smooth"]}, seeds=1, out="out")
    assert list(study.runs.design) == list(Study.open("out").runs.design) == ["mine"]
    capsys.readouterr()
    Study.run({"mine": []}, seeds=1, out="out")
    assert "0 jobs, beside 1 that are finished" in capsys.readouterr().out


def test_a_flight_is_the_episode_of_its_number(trained):
    study = Study.open(trained)
    exam = exam_flights.exam_of(study._run_of("precise", 0), "twin/recovery")
    scores = [score(flight, exam).score for flight in study.flights("precise", "recovery")]
    assert scores == pytest.approx(list(study.episodes.query("exam == 'recovery'").score), abs=0.01)


def test_what_it_does_not_hold_is_refused_by_name(untrained, quick):
    study = Study.open(untrained)
    for ask, words in (
        (lambda: study.policy("other"), "none of the designs: precise"),
        (lambda: study.policy("precise", seed=3), "It has 0"),
        (lambda: study.flights("precise", "gusts"), "It took twin/calm"),
        (lambda: Study.run({"a": "reward=smooth"}, out="out"), "is a list"),
        (lambda: Study.run({"a": ["out=x"]}, out="out"), "out= is not an override"),
        (lambda: Study.run({"a": []}, out=untrained), "already holds"),
    ):
        with pytest.raises(ConfigError, match=words):
            ask()


def test_a_policy_finds_its_features_in_config_dir(untrained):
    policy = Policy.load(untrained)
    policy.save(Path("policy"))
    text = Path("policy/policy.json").read_text("utf-8")
    write("policy/policy.json", text.replace('"recent_actions"', '"far_features.recent_actions"'))
    write("far/far_features.py", "from hoverpilot.task.features import recent_actions")
    with pytest.raises(ConfigError, match="config_dir="):
        Policy.load("policy")
    assert Policy.load("policy", config_dir="far").weights.keys() == policy.weights.keys()


def test_a_pipelines_results_rank_as_its_report_did(untrained, hoverpilot):
    shutil.copytree(untrained, "results/train")
    hoverpilot("evaluate", "policy=results/train", "simulator=emulator", *SHORT_EXAM, "out=results/exam")
    hoverpilot("compare", "runs=results", "rank_by=twin", "out=results/report")
    assert "in the twin" in Study.open("results").verdict.splitlines()[0]

import csv
import io
import os
import re
import shutil
from pathlib import Path

import pytest
import yaml
from support import (
    QUICK,
    SHORT_EXAM,
    aircraft_file,
    commit,
    dvc,
    mlflow_run,
    posix_only,
    project,
    read,
    write,
)

from hoverpilot import factory, pipeline
from hoverpilot.__main__ import run as run_command
from hoverpilot.physics.jsbsim.airframe import AIRFRAMES
from hoverpilot.pilots.policy import Policy

SMALL = {
    "designs": {"balanced": ["reward=balanced"], "aggressive": ["reward=aggressive"]},
    "seeds": [0],
    "collect": {"simulator": "emulator", "overrides": ["seconds=22"]},
    "train": {"simulator": "twin", "overrides": list(QUICK)},
    "evaluate": {"simulator": "emulator", "overrides": list(SHORT_EXAM)},
    "emulator": ["simulator.physics=jsbsim"],
}
WEIGHT = "conf/reward/aggressive.yaml:terms.position_penalty.weight"
TWIN_ONLY = SMALL | {"designs": {"aggressive": ["reward=aggressive"]}, "collect": None, "evaluate": None}


def stage(name):
    return pipeline.run(["pipelines/study.yaml", "--out", "results", "--stage", name])


def planned():
    assert stage("plan") == 0
    return {
        path.relative_to("results/plan").as_posix(): path.read_bytes()
        for path in Path().glob("results/plan/**/*.yaml")
    }


def changed_since(before):
    return sorted(
        name.removesuffix(".yaml") for name, content in planned().items() if content != before[name]
    )


@pytest.mark.slow
def test_an_experiment_reruns_only_what_it_changes_and_shows_its_weight():
    project(SMALL)
    assert len(re.findall("Running stage", dvc("repro"))) == 9
    assert set(read("results/metrics/aggressive.json")) == {"rank", "emulator/calm", "twin/calm"}
    assert re.findall(r"Running stage '(.*)'", dvc("repro")) == ["plan"]
    commit()

    reran = re.findall(r"Running stage '(.*)'", dvc("exp", "run", "-S", f"{WEIGHT}=3"))
    assert reran == ["plan", "train@aggressive", "evaluate@aggressive", "compare"]
    assert re.search(r"position_penalty.weight +2.0 +3", dvc("params", "diff"))
    dvc("exp", "run", "-S", "conf/env/boundary/cylinder.yaml:limit_m=5")
    assert re.search(r"designs.balanced.env.boundary.limit_m +6.0 +5", dvc("params", "diff"))
    dvc("plots", "diff")
    assert "reward/position_penalty" in Path("dvc_plots/index.html").read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize(
    "mode", ["--temp", pytest.param("--queue", marks=posix_only("DVC's worker never starts under Wine"))]
)
def test_an_experiment_in_a_copy_trains_that_copys_config_and_source(mode):
    project(TWIN_ONLY)
    source = Path("src/hoverpilot/studies/pipeline.py")
    source.write_text(
        source.read_text("utf-8").replace('{"rank": scores', '{"edited": 1, "rank": scores'), "utf-8"
    )
    dvc("exp", "run", mode, "--name", "light", "-S", f"{WEIGHT}=0.5")
    if mode == "--queue":
        dvc("exp", "run", "--run-all")
    shown = dvc("exp", "show", "--csv").replace(os.sep, "/")
    (row,) = [row for row in csv.DictReader(io.StringIO(shown)) if row["Experiment"] == "light"]
    assert (row[WEIGHT], row["edited"], bool(row["twin/calm.success_rate"])) == ("0.5", "1", True)
    dvc("exp", "apply", "light")
    trained = yaml.safe_load(Path("results/train/aggressive/seed0/config.yaml").read_bytes())
    assert trained["reward"]["terms"]["position_penalty"]["weight"] == 0.5


def test_an_edit_to_what_a_term_imports_changes_that_designs_plan_and_fails_its_stage(capsys):
    write("pipelines/scale.py", "K = 1")
    write(
        "pipelines/own.py", "from pipelines.scale import K\ndef lean(step):\n    return K * step.state.tilt"
    )
    design = ["reward.terms.speed_penalty.function=pipelines.own.lean"]
    write("pipelines/study.yaml", yaml.safe_dump(TWIN_ONLY | {"designs": {"own": design, "plain": []}}))
    before = planned()
    write("pipelines/scale.py", "K = 2")
    assert stage("train/own") == 1
    assert "edited after the `plan` stage" in capsys.readouterr().err
    assert changed_since(before) == ["train/own"]


def test_an_edit_to_any_file_that_the_study_names_changes_only_the_stages_that_read_it(untrained, capsys):
    shutil.copytree(untrained, "first")
    airframe = Path(shutil.copy(AIRFRAMES / "giant.yaml", "giant.yaml"))
    designs = {"file": [f"aircraft_file={aircraft_file().name}"], "init": ["init=first"], "plain": []}
    emulator = ["simulator.physics=jsbsim", "simulator.airframe=giant.yaml"]
    train = {"simulator": "twin"}
    write(
        "pipelines/study.yaml",
        yaml.safe_dump(SMALL | {"designs": designs, "emulator": emulator, "train": train}),
    )
    before = planned()
    assert "1 × ppo for 8,000,000 steps (regime=fit)" in capsys.readouterr().out
    aircraft_file(hover_throttle=0.6)
    policy = Policy.load("first")
    policy.weights["action_net.bias"] += 0.1
    policy.save(Path("first"))
    write(airframe, airframe.read_text("utf-8").replace("mass_kg: 4", "mass_kg: 3"))
    exams = ["evaluate/file", "evaluate/init", "evaluate/plain"]
    assert changed_since(before) == ["collect", *exams, "train/file", "train/init"]


def test_a_study_ranks_by_the_emulators_exams_beside_pilots_that_need_no_training():
    evaluate = SMALL["evaluate"] | {"exams": ["calm", "gusts"]}
    study = TWIN_ONLY | {"evaluate": evaluate, "pilots": ["pid"]}
    write("study.yaml", yaml.safe_dump(study))
    assert pipeline.run(["study.yaml", "--out", "results"]) == 0
    row = read("results/metrics/aggressive.json")
    assert set(row) == {"rank", "emulator/scorecard", "emulator/calm", "emulator/gusts", "twin/calm"}
    mean = (row["emulator/calm"]["score"] + row["emulator/gusts"]["score"]) / 2
    assert row["emulator/scorecard"]["score"] == pytest.approx(mean, abs=1e-3)
    logged = mlflow_run("results/train/aggressive/seed0")[1].data.metrics  # for the chart of the ranking
    assert logged["emulator/scorecard/score"] == pytest.approx(mean, abs=1e-3)
    verdict = Path("results/report/verdict.md").read_text("utf-8")
    assert "on the exams in the emulator" in verdict
    assert "| PID pilot | " in verdict


def test_a_recording_of_release_7020eef_is_not_flown_again():
    with factory.make_emulator(["simulator.clock=lockstep"]) as server:
        overrides = [f"simulator.port={server.port}", "seconds=1"]
        assert run_command("collect", ["simulator=realflight", *overrides, "out=results/collect"]) == 0
    Path("results/collect/metrics.json").unlink()
    collect = {"simulator": "realflight", "overrides": overrides}
    write("pipelines/study.yaml", yaml.safe_dump(TWIN_ONLY | {"collect": collect}))
    assert (stage("plan"), stage("collect")) == (0, 0)
    assert list(Path("results/collect").rglob("*.parquet"))


def test_a_design_that_dvc_would_skip_is_refused_and_a_missing_one_is_not_left_out(capsys):
    write("pipelines/study.yaml", yaml.safe_dump(TWIN_ONLY | {"designs": {2024: []}}))
    assert stage("plan") == 2
    assert "Put quotes around the name" in capsys.readouterr().err
    write("pipelines/study.yaml", yaml.safe_dump(TWIN_ONLY | {"designs": {"2024": []}}))
    assert (stage("plan"), stage("report")) == (0, 1)
    assert "train/2024/seed0: it did not finish" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"designs": {"a; b": []}}, "only letters"),
        ({"designs": {"a": ["seed=1"]}}, "sets seed="),
        ({"designs": {"a": ["reward=absent"]}}, r"designs\.a: There is no reward/absent"),
        ({"seeds": [0, 0]}, "only once"),
        ({"pilots": ["pid", "pid"]}, "one pilot twice"),
        ({"rank_by": "storm"}, "rank_by=storm"),
        ({"pilots": ["absent"]}, "pilots: No policy"),
    ],
)
def test_a_bad_study_is_refused_before_any_flying(changes, message, capsys):
    write("pipelines/study.yaml", yaml.safe_dump(SMALL | changes))
    assert stage("plan") == 2
    assert re.search(message, capsys.readouterr().err)


@pytest.mark.slow
def test_dvc_trains_a_deleted_policy_again_and_a_new_seed_alone():
    project(TWIN_ONLY)
    dvc("repro")
    policy, record = (
        Path("results/train/aggressive/seed0", name) for name in ("policy.safetensors", "run.json")
    )
    weights = policy.read_bytes()
    policy.unlink()
    dvc("repro")
    assert policy.read_bytes() == weights
    first = read(record)
    write("pipelines/study.yaml", yaml.safe_dump(TWIN_ONLY | {"seeds": [0, 1]}))
    assert "1 jobs, beside 1 that are finished" in dvc("repro")
    assert read(record) == first
    assert sorted(path.name for path in Path("results/train/aggressive").iterdir()) == ["seed0", "seed1"]

import csv
import io
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import dulwich.porcelain
import pytest
import yaml
from support import QUICK, ROOT, SHORT_EXAM, aircraft_file, posix_only, read, write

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


TWIN_ONLY = SMALL | {"designs": {"aggressive": ["reward=aggressive"]}, "collect": None, "evaluate": None}
WEIGHT = "conf/reward/aggressive.yaml:terms.position_penalty.weight"


def project(study):
    """A clone, in which Python still imports the installed package."""
    for name in ("src", "conf", "pipelines"):
        shutil.copytree(ROOT / name, name)
    Path(".dvc").mkdir()
    for name in ("dvc.yaml", ".dvcignore", ".gitignore", ".dvc/config", ".dvc/.gitignore"):
        shutil.copy(ROOT / name, name)
    write("pipelines/study.yaml", yaml.safe_dump(study))
    with dulwich.porcelain.init(".") as repo:  # DVC's own git, as Windows may have no other
        dulwich.porcelain.add(repo)
        dulwich.porcelain.commit(repo, b"Begin", author=b"test <>", committer=b"test <>")


def dvc(*arguments):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    author = {f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
    env = os.environ | author | {"PATH": path, "DVC_SITE_CACHE_DIR": str(Path(".dvc/tmp").resolve())}
    done = subprocess.run(
        [sys.executable, "-m", "dvc", *arguments],
        env=env,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def stage(name):
    return pipeline.run(["pipelines/study.yaml", "--out", "results", "--stage", name])


@pytest.mark.slow
def test_an_experiment_reruns_only_what_it_changes_and_shows_its_weight():
    project(SMALL)
    assert len(re.findall("Running stage", dvc("repro"))) == 9
    assert set(read("results/metrics/aggressive.json")) == {"rank", "emulator/calm", "twin/calm"}
    assert re.findall(r"Running stage '(.*)'", dvc("repro")) == ["plan"]

    reran = re.findall(r"Running stage '(.*)'", dvc("exp", "run", "-S", f"{WEIGHT}=3"))
    assert reran == ["plan", "train@aggressive", "evaluate@aggressive", "compare"]
    assert re.search(r"position_penalty.weight +2.0 +3", dvc("params", "diff"))
    dvc("plots", "diff")
    assert "reward/position_penalty" in Path("dvc_plots/index.html").read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize(
    "mode", ["--temp", pytest.param("--queue", marks=posix_only("DVC's worker never starts under Wine"))]
)
def test_an_experiment_in_a_copy_trains_that_copys_config_and_source(mode):
    project(TWIN_ONLY)
    source = Path("src/hoverpilot/pipeline.py")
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


def test_an_edit_to_what_a_term_imports_changes_that_designs_plan_and_fails_its_stage(capsys):
    write("pipelines/scale.py", "K = 1")
    write(
        "pipelines/own.py", "from pipelines.scale import K\ndef lean(step):\n    return K * step.state.tilt"
    )
    design = ["reward.terms.speed_penalty.function=pipelines.own.lean"]
    write("pipelines/study.yaml", yaml.safe_dump(TWIN_ONLY | {"designs": {"own": design, "plain": []}}))
    before = planned()
    write("pipelines/scale.py", "K = 2")
    for module in ("pipelines", "pipelines.own", "pipelines.scale"):  # as each stage is a new process
        del sys.modules[module]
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
    assert "1 × ppo for 24,000,000 steps (the preset for a fit)" in capsys.readouterr().out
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
    verdict = Path("results/report/verdict.md").read_text("utf-8")
    assert "on the exams in the emulator" in verdict
    assert "| PID pilot | " in verdict
    write("study.yaml", yaml.safe_dump(study | {"seeds": [1]}))
    assert pipeline.run(["study.yaml", "--out", "results"]) == 2


def test_what_was_flown_in_realflight_outlives_dvcs_clearing_and_any_edit():
    def repro(server, *more):
        link = {"simulator": "realflight", "overrides": [f"simulator.port={server.port}"]}
        short = ["steps=200", "algo.params.n_steps=50", *SHORT_EXAM, *more]
        collect = link | {"overrides": [*link["overrides"], "seconds=1"]}
        train = link | {"overrides": [*link["overrides"], *short]}
        study = TWIN_ONLY | {"collect": collect, "train": train, "designs": {"a": ["aircraft=trainer"]}}
        write("pipelines/study.yaml", yaml.safe_dump(study))
        for name in ("plan", "collect", "train/a"):
            shutil.rmtree(f"results/{name}", ignore_errors=True)
            assert stage(name) == 0
        flight = next(Path("results/collect").rglob("*.parquet"))
        return flight.read_bytes(), Path("results/train/a/seed0/policy.safetensors").read_bytes()

    with factory.make_emulator(["simulator.clock=lockstep"]) as server:
        first, edited = repro(server), repro(server, "reward=smooth")
    assert (edited[0], edited[1] != first[1]) == (first[0], True)
    assert repro(server, "env.readiness.timeout_s=9") == first  # with RealFlight gone


def test_a_recording_of_the_last_release_is_not_flown_again():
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
    assert (stage("plan"), stage("report")) == (0, 2)
    assert "2024 is missing" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"designs": {"a; b": []}}, "only letters"),
        ({"designs": {"a": ["seed=1"]}}, "sets seed="),
        ({"designs": {"a": ["reward=absent"]}}, r"designs\.a: There is no reward/absent"),
        ({"seeds": [0, 0]}, "only once"),
        ({"pilots": ["pid"], "evaluate": None}, "which is null"),
        ({"pilots": ["absent"]}, "pilots: No policy"),
    ],
)
def test_a_bad_study_is_refused_before_any_flying(changes, message, capsys):
    write("pipelines/study.yaml", yaml.safe_dump(SMALL | changes))
    assert stage("plan") == 2
    assert re.search(message, capsys.readouterr().err)


@pytest.mark.slow
def test_dvc_brings_back_a_deleted_policy_and_trains_again_when_forced():
    project(TWIN_ONLY)
    dvc("repro")
    policy, record = (
        Path("results/train/aggressive/seed0", name) for name in ("policy.safetensors", "run.json")
    )
    weights, first = policy.read_bytes(), read(record)["mlflow_run_id"]
    policy.unlink()
    dvc("repro")
    assert policy.read_bytes() == weights
    dvc("repro", "-f", "-s", "train@aggressive")
    assert read(record)["mlflow_run_id"] != first

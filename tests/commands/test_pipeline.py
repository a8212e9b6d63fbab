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

from hoverpilot import pipeline
from hoverpilot.common.validation import parse
from hoverpilot.config import stages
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
    assert len(re.findall("Running stage", dvc("repro"))) == 8
    assert set(read("results/metrics/aggressive.json")) == {"rank", "emulator", "twin"}
    assert "Running stage" not in dvc("repro")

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
    assert (row[WEIGHT], row["edited"], bool(row["twin.success_rate"])) == ("0.5", "1", True)
    dvc("exp", "apply", "light")
    trained = yaml.safe_load(Path("results/train/aggressive/seed0/config.yaml").read_bytes())
    assert trained["reward"]["terms"]["position_penalty"]["weight"] == 0.5


def test_a_new_seed_trains_alone():
    def train(seeds):
        write("pipelines/study.yaml", yaml.safe_dump(TWIN_ONLY | {"seeds": seeds}))
        assert (stage("plan"), stage("train/aggressive")) == (0, 0)
        return {
            path.parent.name: path.stat().st_mtime_ns for path in Path().glob("results/train/*/*/policy.json")
        }

    first, second = train([0]), train([0, 1])
    assert (sorted(second), second["seed0"]) == (["seed0", "seed1"], first["seed0"])


def test_an_edit_to_what_a_term_imports_changes_the_plan_and_fails_a_running_stage(capsys, monkeypatch):
    write("pipelines/scale.py", "K = 1")
    write(
        "pipelines/own.py", "from pipelines.scale import K\ndef lean(step):\n    return K * step.state.tilt"
    )
    design = ["reward.terms.speed_penalty.function=pipelines.own.lean"]
    write("pipelines/study.yaml", yaml.safe_dump(TWIN_ONLY | {"designs": {"own": design, "plain": []}}))
    assert stage("plan") == 0
    before = {path: path.read_bytes() for path in Path("results/plan/train").iterdir()}
    monkeypatch.setattr(pipeline, "_run_jobs", lambda *_: write("pipelines/scale.py", "K = 2"))
    assert stage("train/own") == 1
    assert "edited while the pipeline ran" in capsys.readouterr().err
    assert stage("plan") == 0
    assert [path.stem for path, content in before.items() if path.read_bytes() != content] == ["own"]


def test_a_design_that_dvc_would_skip_is_refused_and_a_missing_one_is_not_left_out(capsys):
    write("pipelines/study.yaml", yaml.safe_dump(TWIN_ONLY | {"designs": {2024: []}}))
    assert stage("plan") == 2
    assert "Put quotes around the name" in capsys.readouterr().err
    write("pipelines/study.yaml", yaml.safe_dump(TWIN_ONLY | {"designs": {"2024": []}}))
    assert (stage("plan"), stage("report")) == (0, 2)
    assert "2024 is missing" in capsys.readouterr().err


def test_only_flights_from_realflight_outlive_an_edit_to_the_code(monkeypatch):
    def collect_plan(simulator):
        study = parse(stages.Study, SMALL | {"designs": {"a": []}, "collect": {"simulator": simulator}})
        return stages.jobs_by_stage(study, Path("results"))["collect"][0].describe()

    before = collect_plan("emulator"), collect_plan("realflight")
    monkeypatch.setattr(stages, "code_hash", lambda: "edited")
    assert collect_plan("emulator") != before[0]
    assert collect_plan("realflight") == before[1]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"designs": {"a; b": []}}, "only letters"),
        ({"designs": {"a": ["seed=1"]}}, "sets seed="),
        ({"designs": {"a": ["reward=absent"]}}, r"designs\.a: There is no reward/absent"),
        ({"seeds": [0, 0]}, "only once"),
    ],
)
def test_a_bad_study_is_refused_before_any_flying(changes, message, capsys):
    write("pipelines/study.yaml", yaml.safe_dump(SMALL | changes))
    assert stage("plan") == 2
    assert re.search(message, capsys.readouterr().err)


@pytest.mark.slow
@posix_only("it needs symbolic links")
@pytest.mark.parametrize("key", ["aircraft_file", "init"])
def test_an_edit_to_a_file_that_a_design_names_retrains_that_design_alone(key, untrained):
    shutil.copytree(untrained, "first")
    named = {"aircraft_file": aircraft_file().name, "init": "first"}[key]
    project(TWIN_ONLY | {"designs": {"named": [f"{key}={named}"], "plain": []}})
    dvc("repro", "plan")
    before = {path: path.read_bytes() for path in Path("results/plan/train").iterdir()}
    aircraft_file(hover_throttle=0.6)
    policy = Policy.load("first")
    policy.weights["action_net.bias"] += 0.1
    policy.save(Path("first"))
    assert "Running stage 'plan'" in dvc("repro", "plan")
    assert [path.stem for path, content in before.items() if path.read_bytes() != content] == ["named"]

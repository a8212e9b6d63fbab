import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import dulwich.porcelain
import pytest
import yaml
from support import QUICK, ROOT, SHORT_EXAM, read

from hoverpilot.common.validation import parse
from hoverpilot.config import stages
from hoverpilot.errors import ConfigError

SMALL = {
    "designs": {"balanced": ["reward=balanced"], "aggressive": ["reward=aggressive"]},
    "seeds": [0],
    "collect": {"simulator": "emulator", "overrides": ["seconds=22"]},
    "train": {"simulator": "twin", "overrides": list(QUICK)},
    "evaluate": {"simulator": "emulator", "overrides": list(SHORT_EXAM)},
    "emulator": ["simulator.physics=jsbsim"],
}


def test_dvc_reruns_only_what_an_edit_changes(tmp_path):
    for name in ("src", "conf", "pipelines"):
        shutil.copytree(ROOT / name, name)
    Path(".dvc").mkdir()
    for name in ("dvc.yaml", ".dvcignore", ".gitignore", ".dvc/config"):
        shutil.copy(ROOT / name, name)
    Path("pipelines/study.yaml").write_text(yaml.safe_dump(SMALL), "utf-8")
    dulwich.porcelain.init(".").close()  # DVC's own git, as Windows may have no other
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = os.environ | {
        "PATH": path,
        "PYTHONPATH": str(tmp_path / "src"),
        "DVC_SITE_CACHE_DIR": str(tmp_path / ".dvc/tmp"),
    }

    def dvc(*arguments):
        done = subprocess.run(
            [sys.executable, "-m", "dvc", *arguments],
            env=env,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def repro():
        return re.findall(r"Running stage '(.*)'", dvc("repro"))

    assert len(repro()) == 8
    assert set(read("results/metrics/aggressive.json")) == {"rank", "emulator", "twin"}
    assert "emulator.success_rate" in dvc("metrics", "show")
    assert "index.html" in dvc("plots", "show")
    assert repro() == []

    design = Path("conf/reward/aggressive.yaml")
    design.write_text(design.read_text("utf-8") + "  spin_penalty: {weight: 0.9}\n", "utf-8")
    assert repro() == ["plan", "train@aggressive", "evaluate@aggressive", "compare"]


def test_only_flights_from_realflight_outlive_an_edit_to_the_code(tmp_path, monkeypatch):
    def collect_plan(simulator):
        study = parse(stages.Study, SMALL | {"designs": {"a": []}, "collect": {"simulator": simulator}})
        return stages.compose(study, Path("results"))["collect"]

    before = collect_plan("emulator"), collect_plan("realflight")
    (tmp_path / "edited.py").write_text("", "utf-8")
    monkeypatch.setattr(stages, "PACKAGE", tmp_path)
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
def test_a_bad_study_is_refused_before_any_flying(changes, message):
    with pytest.raises(ConfigError, match=message):
        stages.compose(parse(stages.Study, SMALL | changes), Path("results"))

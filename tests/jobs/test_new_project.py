import re
from pathlib import Path

import dulwich.porcelain
import pytest
import yaml
from support import QUICK, ROOT, commit, dvc, write


def test_a_new_project_runs_under_dvc_and_is_never_overwritten(hoverpilot, monkeypatch):
    hoverpilot("new", "my study")
    assert "exists already" in hoverpilot("new", "my study", status=2)
    study = Path("my study/pipelines/study.yaml")
    short = study.read_text("utf-8").replace("[0, 1, 2]", "[0]").replace("  precise: [reward=precise]\n", "")
    write(study, short.replace("overrides: []", f"overrides: [{', '.join(QUICK)}]"))
    monkeypatch.chdir("my study")
    dulwich.porcelain.init(".").close()  # DVC's own git, as Windows may have no other
    for command in (["init"], ["repro"], ["plots", "show"]):
        assert "WARNING" not in dvc(*command)
    for page in ("results/report/report.html", "dvc_plots/index.html"):
        assert "climb_penalty" in Path(page).read_text("utf-8")
    assert re.search(r"\| PID pilot \| \d", Path("results/report/verdict.md").read_text("utf-8"))
    assert (
        yaml.safe_load(Path("results/params.yaml").read_bytes())["designs.mine"]["env.boundary.limit_m"] == 6
    )


@pytest.mark.slow
def test_an_experiment_reaches_a_new_projects_boundary_and_observation(hoverpilot):
    hoverpilot("new", ".")
    study = yaml.safe_load(Path("pipelines/study.yaml").read_bytes()) | {"seeds": [0], "pilots": []}
    write(
        "pipelines/study.yaml",
        yaml.safe_dump(study | {"train": {"simulator": "twin", "overrides": [*QUICK]}}),
    )
    dulwich.porcelain.init(".").close()
    dvc("init")
    dvc("repro")
    commit()
    scale = "conf/env/observation/body.yaml:features.gravity_body.scale=0.2"
    overrides = 'pipelines/study.yaml:designs.mine=["reward=mine","algo.params.gamma=0.9"]'
    dvc("exp", "run", "-S", "conf/env/boundary/cylinder.yaml:limit_m=4", "-S", scale, "-S", overrides)
    changed = dvc("params", "diff")
    assert re.search(r"designs.mine.algo.params.gamma +0.94 +0.9", changed)
    assert re.search(r"designs.mine.env.boundary.limit_m +6.0 +4", changed)
    assert re.search(r"designs.mine.env.observation.features.gravity_body.scale +0.3 +0.2", changed)


def test_a_new_project_finds_its_conf_pins_its_version_and_has_our_pipeline(hoverpilot, monkeypatch):
    hoverpilot("new", "mine")
    monkeypatch.chdir("mine")
    assert "climb_penalty" in hoverpilot("train", "reward=mine", "--cfg")
    assert re.search(
        r"^hoverpilot\[dvc\]( @ \S+|==[\d.]+)$", Path("requirements.txt").read_text("utf-8"), re.M
    )
    for name in (".dvcignore", "pipelines/terms.vega.json", "pipelines/learning.vega.json"):
        assert Path(name).read_bytes() == (ROOT / name).read_bytes()
    ours, theirs = (yaml.safe_load((top / "dvc.yaml").read_bytes()) for top in (ROOT, Path()))
    assert (ours["stages"], ours["plots"]) == (theirs["stages"], theirs["plots"])


def test_a_new_project_that_cannot_be_written_leaves_nothing(hoverpilot):
    write("mine/pipelines", "a file, where a folder should go")
    printed = hoverpilot("new", "mine", status=1)
    assert "out=" not in printed
    assert [path.name for path in Path("mine").rglob("*")] == ["pipelines"]

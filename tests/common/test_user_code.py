import json
import shutil
import sys
from pathlib import Path

import pytest
import yaml
from support import SHORT_EXAM, read, write


@pytest.fixture
def run(untrained):
    return Path(shutil.copytree(untrained, "run"))


def test_a_policys_own_module_runs_only_if_config_dir_names_it(run, hoverpilot, monkeypatch):
    write(
        "run/theirs.py", "open('ran', 'w').close()\nfrom hoverpilot.task.features import body_rates as rates"
    )
    stored = read("run/policy.json")
    monkeypatch.setattr(sys, "path", [*sys.path])
    for function, folder in (("run.theirs.rates", "."), ("theirs.rates", "run")):
        stored["observation"]["features"][4]["function"] = function
        write("run/policy.json", json.dumps(stored))
        with monkeypatch.context() as patch:
            patch.chdir(folder)
            printed = hoverpilot(
                "evaluate", f"policy={run.name if folder == '.' else '.'}", *SHORT_EXAM, status=2
            )
        assert "--config-dir" in printed
    stored["observation"]["features"][4]["function"] = "run.theirs.rates"
    write("run/policy.json", json.dumps(stored))
    assert "--config-dir" in hoverpilot("evaluate", "-cd", ".", "policy=run", status=2)
    stored["observation"]["features"][4]["function"] = "theirs.rates"
    write("run/policy.json", json.dumps(stored))
    assert not list(Path().rglob("ran"))
    hoverpilot("evaluate", "-cd", "run", "policy=run", *SHORT_EXAM)
    assert Path("ran").exists()


def test_a_stored_file_never_calls_the_standard_library(run, hoverpilot):
    stored = read("run/policy.json")
    stored["observation"]["features"][0] = {"function": "builtins.print"}
    write("run/policy.json", json.dumps(stored))
    assert "standard library" in hoverpilot("evaluate", "-cd", "run", "policy=run", status=2)


def test_compare_runs_no_term_and_resume_asks_first(run, hoverpilot):
    write("run/others.py", "open('ran', 'w').close()")
    stored = yaml.safe_load((run / "config.yaml").read_bytes())
    stored["reward"]["terms"]["speed_penalty"]["function"] = "run.others.term"
    write("run/config.yaml", yaml.safe_dump(stored))
    hoverpilot("compare", "runs=run", "out=report")
    assert "--config-dir" in hoverpilot("train", "resume=run", "steps=4096", status=2)
    assert not Path("ran").exists()

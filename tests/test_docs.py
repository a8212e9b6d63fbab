import re
import runpy
from pathlib import Path

import pytest
import yaml
from support import ROOT, SHORT_EXAM, blocks, follow, read, write

from hoverpilot import config, factory

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("benchmarks/results/*"))]


def in_every_manual(*pages):
    """Ours, and the latest release's if its examples differ."""
    manuals = {
        str([blocks(docs / page) for page in pages]): docs
        for docs in [*ROOT.glob("tests/releases/*/docs"), ROOT / "docs"]
    }
    return pytest.mark.parametrize("docs", manuals.values(), ids=lambda docs: docs.parent.name)


@in_every_manual("tutorial.md")
def test_the_tutorial(docs, hoverpilot):
    follow(docs / "tutorial.md", hoverpilot)
    assert set(read("quiet/metrics.json")) == {f"quiet throttle_penalty.weight={w}" for w in (0, 5)}
    assert "reward/throttle_penalty" in read("quiet/3/curves.json")
    assert "throttle_penalty" in Path("quiet/report.html").read_text("utf-8")


@in_every_manual("architecture.md")
def test_a_feature_and_an_algorithm_can_be_added(docs, hoverpilot):
    follow(docs / "architecture.md", hoverpilot)
    policy = read("ddpg/policy.json")
    assert (policy["algorithm"], policy["observation"]["name"]) == ("DDPG", "low")


@in_every_manual("routines.md", "search.md")
def test_a_routine_and_a_search_space_can_be_added(docs, hoverpilot):
    for page in ("routines.md", "search.md"):
        for language, text in blocks(docs / page):
            if language == "yaml":
                write(text.splitlines()[0].removeprefix("# "), text)
    hoverpilot("evaluate", "--config-dir", "mine", "policy=pid", "routine=mine", "episodes=2", "out=out")
    assert read("out/metrics.json")["survival_rate"] == 1
    dimensions = config.load_plan("search", ["search=narrow"], "mine").dimensions
    assert dimensions["position_penalty.power"].choices == (0.5, 1, 2)


@in_every_manual("environment.md")
def test_the_python_examples(docs, monkeypatch, capsys):
    with factory.make_emulator(["simulator.clock=lockstep"]) as server:
        monkeypatch.setenv("RFLINK_PORT", str(server.port))
        for _, text in blocks(docs / "environment.md"):
            exec(text, {})
    assert capsys.readouterr().out.splitlines()[-2:] == ["[0.2]", "[None]"]


@pytest.mark.slow
@in_every_manual("own-code.md")
def test_the_examples_in_the_users_own_code(docs, hoverpilot, monkeypatch, capsys):
    body, classic, loop, own, *_ = [text for _, text in blocks(docs / "own-code.md")]
    for script in (body, classic):
        exec(script, {})
        hoverpilot("evaluate", "policy=mine", f"out={len(script)}")
        assert read(f"{len(script)}/metrics.json")["success_rate"] >= 0.9
    with factory.make_emulator(["simulator.clock=realtime", "simulator.physics=jsbsim"]) as server:
        monkeypatch.setenv("RFLINK_PORT", str(server.port))
        exec(loop, {})
    assert float(capsys.readouterr().out.split()[-1]) == pytest.approx(2, abs=0.15)
    write("my_pilot.py", own)
    hoverpilot("evaluate", "policy=my_pilot:make", *SHORT_EXAM, "out=own")
    assert read("own/metrics.json")["survival_rate"] == 1


def test_every_shipped_design_and_algorithm_has_a_floor():
    study, floors = (
        yaml.safe_load((ROOT / name).read_bytes())
        for name in ("pipelines/full.yaml", "benchmarks/floors.yaml")
    )
    shipped = {
        f"{group}={path.stem}" for group in ("reward", "algo") for path in ROOT.glob(f"conf/{group}/*.yaml")
    }
    assert shipped - {key for keys in study["designs"].values() for key in keys} == {"algo=ppo"}
    assert floors.keys() == study["designs"].keys()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.is_file(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w ]", "", text).lower().replace(" ", "-") for text in headings]


def test_the_reference_is_current_and_explains_every_key():
    page = runpy.run_path(str(ROOT / "docs/make_reference.py"))["page"]()
    assert (ROOT / "docs/reference.md").read_text("utf-8") == page, "run docs/make_reference.py"
    assert not re.findall(r".*\|  \|$", page, re.M)
    assert set(re.findall(r"`(\w+)`", (ROOT / "docs/training.md").read_text("utf-8"))) >= {
        path.stem for path in ROOT.glob("conf/regime/*")
    }


def test_the_readme_shows_the_ranking_that_dvc_last_wrote():
    verdict = (ROOT / "results/report/verdict.md").read_text("utf-8")
    assert verdict[verdict.rindex("| Design") :] in (ROOT / "README.md").read_text("utf-8")

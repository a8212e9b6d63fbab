import re
from pathlib import Path

import pytest
from support import ROOT, blocks, follow, read

from hoverpilot import factory

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EVERY_MANUAL = pytest.mark.parametrize(
    "docs", [ROOT / "docs", *sorted(ROOT.glob("tests/releases/*/docs"))], ids=lambda docs: docs.parent.name
)


@EVERY_MANUAL
def test_the_tutorial(docs, hoverpilot):
    follow(docs / "tutorial.md", hoverpilot)
    assert set(read("quiet-report/metrics.json")) == {
        f"quiet throttle_penalty.weight={w}" for w in (0.0, 5.0)
    }
    assert "reward/throttle_penalty" in read("quiet/3/curves.json")
    assert "throttle_penalty" in Path("quiet/report.html").read_text("utf-8")


@EVERY_MANUAL
def test_a_feature_and_an_algorithm_can_be_added(docs, hoverpilot):
    follow(docs / "architecture.md", hoverpilot)
    policy = read("ddpg/policy.json")
    assert (policy["algorithm"], policy["observation"]["name"]) == ("DDPG", "low")


@EVERY_MANUAL
def test_the_python_examples(docs, monkeypatch, capsys):
    with factory.make_emulator(["simulator.clock=lockstep"]) as server:
        monkeypatch.setenv("RFLINK_PORT", str(server.port))
        for _, text in blocks(docs / "environment.md"):
            exec(text, {})
    assert capsys.readouterr().out.splitlines()[-2:] == ["[0.2]", "[None]"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.is_file(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w ]", "", text).lower().replace(" ", "-") for text in headings]


def test_the_architecture_page_names_every_module():
    page, package = (ROOT / "docs/architecture.md").read_text("utf-8"), ROOT / "src/hoverpilot"
    rows = {row.split("`")[1].rstrip("/"): row for row in page.splitlines() if row.startswith("| `")}
    for path in package.rglob("[a-z]*.py"):
        folder = path.parent.relative_to(package).as_posix()
        assert f"`{path.stem}`" in (page if folder == "." else rows[folder]), path

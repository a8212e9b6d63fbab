import re
import shlex
from pathlib import Path

import pytest
from support import QUICK, ROOT, read

from hoverpilot import factory

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs" / page).read_text("utf-8"), re.S | re.M)


def follow(page, hoverpilot):
    """Save each file that the page shows, and run each command, with training cut short."""
    for language, text in blocks(page):
        if language == "sh":
            _, command, *arguments = shlex.split(text)
            hoverpilot(
                command, *arguments, *[key for key in QUICK if command == "train" and "algo." not in key]
            )
        else:
            path = Path(text.splitlines()[0].removeprefix("# "))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")


def test_the_tutorial(hoverpilot):
    follow("tutorial.md", hoverpilot)
    assert set(read("quiet-report/metrics.json")) == {
        f"quiet throttle_penalty.weight={w}" for w in (0.0, 5.0)
    }
    assert "reward/throttle_penalty" in read("quiet/3/curves.json")
    assert "throttle_penalty" in Path("quiet/report.html").read_text("utf-8")


def test_a_feature_and_an_algorithm_can_be_added(hoverpilot):
    follow("architecture.md", hoverpilot)
    policy = read("ddpg/policy.json")
    assert (policy["algorithm"], policy["observation"]["name"]) == ("DDPG", "low")


def test_the_python_examples(monkeypatch, capsys):
    with factory.make_emulator(["simulator.clock=lockstep"]) as server:
        monkeypatch.setenv("RFLINK_PORT", str(server.port))
        for _, text in blocks("environment.md"):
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

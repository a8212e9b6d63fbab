import shutil
from pathlib import Path

import pytest
from support import SHORT_EXAM, read, write

from hoverpilot.reports import leaderboard


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return [0, 0, 0.6, 0]", "a row of sticks for each aircraft"),
        ("return step.action * float('nan')", "NaN"),
        ("return 1 / 0", "line 3: return 1 / 0"),
        ("step.state.velocity[:] = 0", "read-only"),
    ],
)
def test_a_mistake_in_the_users_pilot_is_named(body, message, hoverpilot):
    name = f"pilot{sum(body.encode())}"
    write(f"{name}.py", f"class Own:\n    def act(self, step):\n        {body}\n")
    assert message in hoverpilot("evaluate", f"policy={name}:Own", *SHORT_EXAM, status=2)


def test_the_users_pilot_scores_as_ours_does_and_is_named_in_a_ranking(untrained, hoverpilot):
    write("same.py", "import support\ndef make():\n    return support.pid()\n")
    shutil.copytree(untrained, "all/run")
    for number, policy in enumerate(("pid", "same:make")):
        short = ("exam=recovery", "exam.duration_s=4", "exam.window_s=1", "episodes=5")
        hoverpilot("evaluate", f"policy={policy}", *short, f"out=all/{number}")
    assert read("all/1/metrics.json") == read("all/0/metrics.json")
    assert {"same:make", "PID pilot"} == set(leaderboard.load(Path("all")).others)

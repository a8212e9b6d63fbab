"""seeds=auto, with scores that are written in place of training, so that the right answer is known."""

import csv
import re
from collections import Counter
from pathlib import Path

import numpy as np
from support import QUICK

from hoverpilot import config


def effects(folder):
    with Path(folder, "effects.csv").open(encoding="utf-8") as file:
        return {row["design"]: row["reading"] for row in csv.DictReader(file) if row["score"] == "calm/score"}


def test_a_sweep_adds_seeds_only_to_what_is_open(scoring, hoverpilot):
    rng, means = np.random.default_rng(0), {"balanced": 70, "aggressive": 69.5, "smooth": 40}
    trained = scoring(lambda plan: rng.normal(means[plan.design], 1.5))
    printed = hoverpilot(
        "train", "-m", *QUICK, "reward=balanced,aggressive,smooth", "seeds=auto", "out=sweep"
    )
    seeds = Counter(plan.design for plan in trained)
    assert seeds["smooth"] == 4 < seeds["balanced"] == seeds["aggressive"] < 20
    assert "stops at 100 runs. That would take about" in printed
    assert "score the same on calm in the twin" in printed
    hoverpilot("train", "resume=sweep", "seeds=auto")
    assert len(trained) == seeds.total()


def test_a_sweep_stops_at_max_runs_or_when_nothing_learns(scoring, hoverpilot):
    trained, sweep = (
        scoring(lambda plan: 60 + 20 * (plan.seed % 2) + (plan.name == "a")),
        ("train", "-m", *QUICK, "name=a,b"),
    )
    hoverpilot(*sweep, "seeds=auto", "max_runs=11")
    assert len(trained) == 11
    trained = scoring(lambda plan: 1, passes=0)
    printed = hoverpilot(*sweep, "seeds=auto")
    assert (len(trained), "needs more steps, and not more seeds" in printed) == (8, True)
    assert "only seeds=auto" in hoverpilot(*sweep, "seeds=2", "max_runs=9", status=2)
    assert "from one seed=" in hoverpilot(*sweep, "seeds=2", "seed=0,1", status=2)


def test_an_ablation_screens_switches_and_writes_the_smallest_design(scoring, hoverpilot):
    rng, worth = np.random.default_rng(0), {"position_penalty": 50, "terminal_penalty": -6}

    def score(plan):
        return rng.normal(65, 0.6) - sum(
            worth.get(name, 0) for name, one in plan.reward.terms.items() if not one.weight
        )

    trained = scoring(score)
    printed = hoverpilot("ablate", *QUICK, "reward=classic", "out=out")
    assert effects("out") == {
        "without position_penalty": "worse",
        "without terminal_penalty": "better",
        **{f"without {term}_penalty": "same" for term in ("altitude", "attitude", "boundary_proximity")},
    }
    assert "terminal_penalty is harmful; position_penalty is needed; altitude_penalty, " in printed
    assert re.search(r"without position_penalty: .* needed\. It loses the points in calm", printed)
    assert "The 3 idle terms can all go at once" in printed
    assert list(config.load_task(["reward=smallest"], "out").reward.terms) == ["position_penalty"]
    assert len(Path("out/runs.csv").read_text("utf-8").splitlines()) - 1 == len(trained) < 45
    assert "would leave runs out" in hoverpilot("ablate", "resume=out", "seeds=1", status=2)
    runs = len(trained)
    hoverpilot("ablate", "resume=out")
    assert len(trained) == runs


def test_a_number_of_seeds_leaves_each_term_out_in_turn(scoring, hoverpilot):
    trained = scoring(lambda plan: 1, passes=0)
    printed = hoverpilot("ablate", *QUICK, "reward=classic", "seeds=3", "seed=5", "out=out")
    runs = {(sum(not one.weight for one in plan.reward.terms.values()), plan.seed) for plan in trained}
    assert (len(trained), runs) == (18, {(off, seed) for off in (0, 1) for seed in (5, 6, 7)})
    assert set(effects("out").values()) == {"unknown"}  # as nothing flies
    assert "idle" not in printed
    for more in (["seeds=auto"], []):
        hoverpilot("ablate", "resume=out", *more)
        assert len(Path("out/runs.csv").read_text("utf-8").splitlines()) - 1 == 19

import csv
import re
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import QUICK, assert_reads_well, plan, write

from hoverpilot.reports.statistics import Judge
from hoverpilot.studies.ablation.answers import Answers
from hoverpilot.studies.ablation.variants import Variant

SERIAL = (*QUICK, "hydra/launcher=basic")


@pytest.mark.pictures
def test_an_ablation_writes_a_papers_files_and_trains_only_new_seeds(hoverpilot, browser):
    keys = "vary=[boundary_proximity_penalty.params.margin_ratio]"
    printed = hoverpilot(
        "ablate", "reward=classic", "name=[a]_b&c%가", keys, "levels=[2,4]", "seeds=1", *SERIAL, "out=out"
    )
    assert "margin_ratio × 4 is left out" in printed
    assert "init=" not in hoverpilot("ablate", "resume=out", "algo.envs=8", status=2)
    assert "2 jobs, beside 2 that are finished" in hoverpilot(
        "ablate", "resume=out", "seeds=2", "hydra/launcher=basic"
    )
    with Path("out/runs.csv").open(encoding="utf-8") as file:
        margins = [row["boundary_proximity_penalty.params.margin_ratio"] for row in csv.DictReader(file)]
    assert sorted(margins) == ["", "", "0.6", "0.6"]
    assert Path("out/figures/effects.pdf").read_bytes().startswith(b"%PDF")
    assert len(list(Path("out/figures").glob("*.svg"))) == 3
    assert r"{[a]\_\allowbreak{}b\&c\%" in Path("out/table.tex").read_text("utf-8")
    if shutil.which("pdflatex"):
        write("paper.tex", r"\documentclass{article}\begin{document}\input{out/table}\end{document}")
        subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], check=True, stdin=subprocess.DEVNULL)
        assert b"Overfull" not in Path("paper.log").read_bytes()
    assert_reads_well(browser, "out/report.html")


def test_each_term_goes_off_in_turn_and_any_number_can_vary(hoverpilot):
    tried = plan("ablate", "reward=aggressive").variants
    assert "stick_movement_penalty" not in [variant.subject for variant in tried]  # it is off already
    for variant, one in tried.items():
        assert [
            name for name, term in one.reward.terms.items() if not term.weight and "stick" not in name
        ] == [variant.subject]
    assert [one.steps for one in plan("ablate", "vary=[steps]", "levels=[0.5]").variants.values()] == [
        500_000
    ]
    typed = ("algo.params.learning_rate=1", "vary=[algo.params.learning_rate,algo.params.n_epochs]")
    levels = plan("ablate", *typed, "levels=[0.25,0.5]").variants
    assert [one.algo.params["learning_rate"] for one in levels.values()] == [0.25, 0.5, 1, 1]
    assert [variant.name for variant in levels][2:] == ["algo.n_epochs = 1", "algo.n_epochs = 2"]
    for key in ("algo.steps", "exam.max_position_rms_m"):
        assert "does not shape" in hoverpilot("ablate", f"vary=[{key}]", status=2)
    assert "Check its spelling" in hoverpilot("ablate", "vary=[position_penalty.wieght]", status=2)


@pytest.mark.parametrize(
    ("gains", "words"),
    [
        ({0: 20}, "x does harm: without it, the design scores 20.0 points more"),
        ({0: 0.5}, "x makes no difference, within 3 points"),
        ({0.5: 4, 2: -5}, r"x is too large: half as much scores 4.0 points more.*twice as much scores 5.0"),
        ({0.5: -9, 2: 0}, "x is the right size: half as much scores 9.0 points less"),
    ],
)
def test_each_answer_is_one_plain_sentence(gains, words):
    class Design(SimpleNamespace):
        __hash__ = object.__hash__

    usual, variants = [70, 70.5, 71, 70, 71], [Variant("x", factor, {}) for factor in gains]
    effects = {
        Design(name=one.name): Judge(1, 3).between([[score + gains[one.factor] for score in usual]], [usual])
        for one in variants
    }
    compared = SimpleNamespace(designs=list(effects), effects=effects, margin=3, metric="score")
    assert re.match(words, Answers(compared, variants).sentences()[0])

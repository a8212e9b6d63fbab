import csv
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import QUICK, assert_reads_well, plan, write

SERIAL = (*QUICK, "hydra/launcher=basic")
CLASSIC = ("reward=classic", *SERIAL, "out=out")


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
        plan("train").steps / 2
    ]
    typed = (
        "algo.params.learning_rate=1",
        "algo.params.n_epochs=4",
        "vary=[algo.params.learning_rate,algo.params.n_epochs]",
    )
    levels = plan("ablate", *typed, "levels=[0.25,0.5]").variants
    assert [one.algo.params["learning_rate"] for one in levels.values()] == [0.25, 0.5, 1, 1]
    assert [variant.name for variant in levels][2:] == ["algo.n_epochs = 1", "algo.n_epochs = 2"]
    for key in ("algo.steps", "exam.max_position_rms_m"):
        assert "does not shape" in hoverpilot("ablate", f"vary=[{key}]", status=2)
    assert "Check its spelling" in hoverpilot("ablate", "vary=[position_penalty.wieght]", status=2)


def rows_of(file):
    lines = Path(file).read_text("utf-8").split("\n\n")
    table = next(part for part in lines if part.startswith("| Change"))
    cells = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:]]
    return {name: rest for name, *rest in cells}


@pytest.mark.parametrize(
    ("gains", "answer"),
    [((20, -20), "too large"), ((-20, 20), "too small"), ((-20, -20), "the right size"), ((-20, 1), "open")],
)
def test_a_varied_key_gets_one_answer_and_a_better_level_its_override(gains, answer, scoring, hoverpilot):
    gain = dict(zip((0.2, 0.8, 0.4), (*gains, 0), strict=True))
    scoring(lambda one: 60 + one.seed / 4 + gain[one.reward.terms["position_penalty"].weight])
    vary = ("vary=[position_penalty.weight]", "levels=[0.5,2]", "seeds=4")
    assert f"position_penalty.weight is {answer}." in hoverpilot("ablate", *CLASSIC, *vary)
    tried = [row[-1] for row in rows_of("out/verdict.md").values()]
    assert ("`reward.terms.position_penalty.weight=0.2`" in tried) == (answer == "too large")


def pretend_scores(plan):
    off = {name for name, term in plan.reward.terms.items() if not term.weight}
    worth = {"position_penalty": 40, "altitude_penalty": 6, "terminal_penalty": -4}
    return (
        70 - sum(worth.get(name, 0) for name in off) + np.random.default_rng([plan.seed, len(off)]).normal()
    )


def test_the_verdict_and_the_papers_table_agree_on_a_small_harmful_term(scoring, hoverpilot):
    scoring(pretend_scores)
    printed = hoverpilot("ablate", *CLASSIC)
    assert "terminal_penalty is harmful; position_penalty and altitude_penalty are needed;" in printed
    sentences = Path("out/verdict.md").read_text("utf-8").partition("|")[0]
    assert len(re.findall(r"\.\s", sentences)) <= 5
    _, reading, why, to_try = rows_of("out/verdict.md")["without terminal_penalty"]
    assert (reading, to_try) == ("harmful", "`reward.terms.terminal_penalty.weight=0`")
    assert "The largest change is in calm" in why
    lines = Path("out/table.tex").read_text("utf-8").splitlines()
    (_, _, whole, *_), *rows = [line.split(" & ") for line in lines if line.startswith(r"\raggedright")]
    assert sorted(row[-1].split()[0] for row in rows) == ["harmful", "idle", "idle", "needed", "needed"]
    scored = [
        [float(re.search(r"[-+.\d]+", cell)[0]) for cell in (whole, *row[2:4])] for row in rows if row[2]
    ]
    assert [base + effect for base, _, effect in scored] == [pytest.approx(scored[0][1], abs=0.11)]
    table = Path("out/report.html").read_text("utf-8").partition("<h2>Scores")[2].partition("</table>")[0]
    assert re.findall(r"(\d)\. (?:classic|without)", table.partition("<tbody>")[2]) == ["1", "2"]


def test_an_ablation_that_runs_out_of_runs_claims_only_what_it_made(scoring, hoverpilot):
    scoring(pretend_scores)
    assert "together" not in hoverpilot("ablate", *CLASSIC, "max_runs=11")
    assert "an interval needs 3 runs" in rows_of("out/verdict.md")["without terminal_penalty"][0]

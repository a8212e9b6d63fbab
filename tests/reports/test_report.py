"""Comparisons of runs whose scores are written by hand, so that the right answer is known."""

import csv
import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml
from markdown_it import MarkdownIt
from support import SHORT_EXAM, assert_reads_well, plan, read

from hoverpilot.common import run_folder, shell
from hoverpilot.errors import ConfigError
from hoverpilot.exams.scores import scorecard_of, with_exam_names
from hoverpilot.reports import drawing, leaderboard, markdown, paper, phrases, verdict


@pytest.fixture
def add_run(untrained):
    """A finished run with these scores in calm air and in recovery."""

    def add(name, seed, overrides=(), calm=90, recovery=60, movement=0.1, curve=(50, 70, 70, 70), passes=1):
        folder = Path(shutil.copytree(untrained, f"runs/{name}/{seed}", dirs_exist_ok=True))
        stored = plan("train", *overrides).to_tree() | {"name": name, "seed": seed}
        (folder / "config.yaml").write_text(yaml.safe_dump(stored), "utf-8")
        first = read(folder / "metrics.json")
        base = {key: first[key] for key in first if not re.search("/|^ended_|^missed_", key)}
        base |= {"survival_rate": 1, "stick_movement": movement, "position_rms_m": 0.02, "episodes": 100}
        exams = {
            "calm": base | {"score": calm, "success_rate": passes},
            "recovery": base | {"score": recovery, "success_rate": recovery / 100, "ended_out_of_bounds": 7},
        }
        exams["scorecard"] = scorecard_of([*exams.values()])
        (folder / "metrics.json").write_text(json.dumps(exams["calm"] | with_exam_names(exams)), "utf-8")
        steps = [250_000, 500_000, 750_000, 1_000_000]
        curves = read(folder / "curves.json") | {"exam/score": {"step": steps, "value": list(curve)}}
        (folder / "curves.json").write_text(json.dumps(curves), "utf-8")

    return add


@pytest.fixture
def study(add_run):
    """`steady` is the more exact in calm air, and `bold` recovers more often."""
    for seed in range(4):
        add_run("steady", seed, ["reward=smooth"], 95 + seed / 10, 60 + seed, 0.1 + seed / 1000)
        add_run("bold", seed, ["reward=aggressive"], 90 + seed / 10, 90 + seed, 0.15 + seed / 1000)
    return Path("runs")


def said(root, **options):
    compared = leaderboard.load(Path(root), **options)
    assert len(verdict.of(compared).sentences) <= 5
    return markdown.as_plain_text(verdict.of(compared))


def test_the_scorecard_ranks_unless_an_exam_is_named(study):
    def ranking(rank_by):
        return [design.name for design in leaderboard.load(study, rank_by=rank_by).designs]

    assert [ranking(one) for one in (None, "calm", "twin/recovery")] == [
        ["bold", "steady"],
        ["steady", "bold"],
        ["bold", "steady"],
    ]
    with pytest.raises(ConfigError, match=r"rank_by=storm.*twin/recovery"):
        ranking("storm")


def test_the_verdict_says_who_wins_how_and_at_what_price(study):
    for words in (
        "bold beats steady on the scorecard.",
        "- bold: +12.5 (+",
        "none of the 4 seeds of bold failed, and its true failure rate may be up to 53%.",
        "steady loses most of the points in recovery. There, 32% of its episodes miss a limit, against 2%",
        "The price is 49% more stick movement",
    ):
        assert words in said(study, baseline="steady")
    assert "bold wins on the scorecard." in said(study)
    with pytest.raises(ConfigError, match=r"baseline=brave.*bold"):
        said(study, baseline="brave")


def test_what_is_settled_comes_first_and_a_useless_interval_is_not_shown(add_run):
    for name, scores in {"first": (69, 69.2, 69.4), "near": (50, 50.2, 50.4), "wild": (30, 56, 80)}.items():
        for seed, score in enumerate(scores):
            add_run(name, seed, calm=score, recovery=score)
    assert said("runs").startswith(
        "first beats near on the scorecard, but these seeds cannot tell first from wild."
    )
    assert re.search(
        r"wild: -13.9 \(too uncertain.*1 of its 3 seeds failed, and the rest score 68", said("runs")
    )


@pytest.mark.parametrize(
    ("smooth_with_sac", "answer"),
    [
        (50, "The best reward is the same throughout: with algo=ppo, balanced; with algo=sac, balanced."),
        (75, "The best reward is not the same throughout: with algo=ppo, balanced; with algo=sac, smooth."),
    ],
)
def test_a_sweep_over_two_things_is_read_as_two_things(add_run, smooth_with_sac, answer):
    scores = {
        ("balanced", "ppo"): 80,
        ("smooth", "ppo"): 60,
        ("balanced", "sac"): 66,
        ("smooth", "sac"): smooth_with_sac,
    }
    for (reward, algo), score in scores.items():
        for seed in range(6):
            add_run(f"{reward}-{algo}", seed, [f"reward={reward}", f"algo={algo}"], score + seed / 4, score)
    gap = (80 + 66 - 60 - smooth_with_sac) / 2
    assert re.search(
        f"reward=smooth: -{gap:.1f} .*against reward=balanced, on average over algo", said("runs")
    )
    assert answer in said("runs")


def test_two_seeds_settle_nothing(study):
    for folder in study.glob("*/[23]"):
        shutil.rmtree(folder)
    assert "cannot tell it from steady" in said(study)
    assert "an interval needs 3 runs" in said(study)
    assert "price" not in said(study)


@pytest.mark.parametrize(
    ("on_windows", "words"),
    [(False, "'resume=my runs'"), (True, '"resume=my runs"')],
)
def test_the_command_for_more_seeds_is_quoted_for_the_users_shell(add_run, monkeypatch, on_windows, words):
    monkeypatch.setattr(shell, "ON_WINDOWS", on_windows)
    add_run("one", 0)
    add_run("other", 0, ["reward=smooth"], calm=89)
    Path("runs", run_folder.SWEEP).touch()
    assert f"`hoverpilot train seeds=auto {words}`" in said(Path("runs").rename("my runs"))


def test_designs_within_the_margin_are_the_same(add_run):
    for seed in range(10):
        add_run("one", seed, recovery=60 + seed / 10)
        add_run("other", seed, ["reward=smooth"], recovery=61 + seed / 10)
    assert "other and one score the same on the scorecard, within 3 points." in said("runs")
    assert "More seeds" not in said("runs")


def test_a_design_against_itself_names_no_winner_and_no_price(add_run):
    rng, false = np.random.default_rng(0), 0
    for _ in range(8):
        for name in ("one", "other"):
            for seed in range(5):
                add_run(name, seed, recovery=rng.normal(60, 6), movement=rng.lognormal(-2, 0.4))
        false += bool(re.search("wins|price|In return", said("runs")))
    assert not false


def test_a_design_that_is_still_improving_is_said_to_be(add_run):
    add_run("slow", 0, curve=(10, 30, 50, 70))
    assert re.search(r"slow was still improving.*steps=\d+", said("runs"))
    assert "Try: More steps" in said("runs")
    add_run("quick", 0, ["reward=smooth"], calm=89)
    assert "- slow: reference. It gained 20 points in its last quarter.\n" in said("runs")
    assert "More steps" not in said("runs")  # as the verdict now asks for seeds


def test_designs_that_pass_only_a_few_episodes_need_steps_and_every_row_says_so(add_run):
    for seed in range(4):
        add_run("one", seed, calm=9 * seed, recovery=2, passes=0.08)
        add_run("other", seed, ["reward=smooth"], calm=2, recovery=1, passes=0)
    assert "it needs more steps, and not more seeds" in said("runs")
    assert "Try: More steps" in said("runs")
    assert not re.search("More seeds|failed", said("runs"))


def test_designs_that_all_fail_their_audit_and_do_not_hover_need_another_reward(add_run):
    flaw = {"check": "crashing", "severity": "serious", "message": "Crashing pays."}
    for name in ("naive", "classic"):
        add_run(name, 0, [f"reward={name}"], calm=len(name), recovery=0, passes=0)
    edit("runs/naive/0/audit.json", findings=[flaw])
    assert "it needs more steps" in said("runs")
    edit("runs/classic/0/audit.json", findings=[flaw])
    assert "mend the reward first" in said("runs")
    assert not re.search("[Mm]ore s", said("runs"))


def test_an_interval_that_the_verdict_leaves_out_is_not_in_the_papers_table(add_run):
    for seed in range(3):
        add_run("one", seed, recovery=40 * seed)
        add_run("other", seed, ["reward=smooth"], recovery=30 * seed)
    assert "-5.0 (too uncertain for an interval)" in said("runs")
    assert "$-5.0$ &  & unknown" in paper.write_table(Path(), leaderboard.load(Path("runs"))).read_text(
        "utf-8"
    )


def test_a_crashed_seed_counts_in_every_table(study, add_run, hoverpilot):
    add_run("bold", 3, ["reward=aggressive"], calm=0, recovery=0)
    hoverpilot("compare", "runs=runs", "baseline=steady", "out=report")
    with (
        Path("report/runs.csv").open(encoding="utf-8") as runs,
        Path("report/effects.csv").open(encoding="utf-8") as effects,
    ):
        scores = [float(row["scorecard/score"]) for row in csv.DictReader(runs) if row["design"] == "bold"]
        bold = next(row for row in csv.DictReader(effects) if row["design"] == "bold")
    assert len(scores) == 4
    assert (float(bold["effect"]), bold["reading"]) == (pytest.approx(np.mean(scores) - 78.325), "unknown")
    page = Path("report/report.html").read_text("utf-8")
    assert "ended by out_of_bounds" in page
    assert "Crashing does not pay" not in page


@pytest.mark.pictures
def test_a_weight_sweep_is_labelled_by_what_differs_and_reads_on_a_phone(add_run, hoverpilot, browser):
    for number, weight in enumerate((0.5, 2, 8)):
        terms = [f"reward.terms.{term}_penalty.weight={weight}" for term in ("position", "altitude")]
        add_run(str(number), 0, terms, recovery=50 + weight)
        stored = Path(f"runs/{number}/0/config.yaml")
        stored.write_text(yaml.safe_dump(yaml.safe_load(stored.read_bytes()) | {"name": None}), "utf-8")
    hoverpilot("compare", "runs=runs", "out=report")
    assert all(len(design.label) < 40 for design in leaderboard.load(Path("runs")).designs)
    assert_reads_well(browser, "report/report.html")


def test_only_the_settings_that_differ_are_shown(study):
    rows = leaderboard.load(study).differences
    assert rows["position_penalty.weight"] == [2, 1.4]
    assert not {"spin_penalty.weight", "seed", "name", "algo"} & rows.keys()


def test_every_evaluate_result_is_shown_by_simulator_aircraft_and_exam(study, hoverpilot):
    for number, where in enumerate(
        [
            ("policy=runs/bold/0", "aircraft=foamy"),
            ("policy=runs/bold/0", "simulator=emulator"),
            ("policy=runs/bold/0", "simulator=emulator", "simulator.airframe=foamy"),
            ("policy=pid", "exam=recovery", "aircraft=foamy"),
        ]
    ):
        hoverpilot("evaluate", *where, *SHORT_EXAM, f"out=runs/exam{number}")
    assert "PID pilot" in hoverpilot("compare", "runs=runs", "out=report")
    scores = read("report/metrics.json")["bold"]
    for number, place in enumerate(("twin/foamy/calm", "emulator/trainer/calm", "emulator/foamy/calm")):
        assert scores[place]["position_rms_m"] == round(
            read(f"runs/exam{number}/metrics.json")["position_rms_m"], 4
        )
    page = Path("report/report.html").read_text("utf-8")
    assert "recovery in the twin, on foamy" in page
    assert re.search(r"<h2>(.*?)</h2>", page)[1] == "bold wins on the scorecard."


def test_the_plots_data_holds_negative_numbers_as_numbers(study, hoverpilot):
    curves = Path("runs/bold/0/curves.json")
    curves.write_text(json.dumps(read(curves) | {"reward/loss": {"step": [9], "value": [-0.13861]}}), "utf-8")
    hoverpilot("compare", "runs=runs", "out=report")
    assert "bold,reward/loss,9,-0.1386\n" in Path("report/plots/terms.csv").read_text("utf-8")


@pytest.mark.parametrize("pale", [False, True])
def test_no_two_share_a_colour(pale):
    assert len({drawing.colour(index, pale=pale) for index in range(60)}) == 60


def test_designs_with_different_tasks_name_no_winner(add_run):
    for seed in range(3):
        add_run("hard", seed)
        add_run("easy", seed, ["exam.max_position_rms_m=5"], calm=99, recovery=99)
    (note,) = leaderboard.load(Path("runs")).notes
    assert "exam.max_position_rms_m, so some had an easier task" in note
    assert "name no winner" in said("runs")


def edit(path, **changes):
    load, dump = (json.loads, json.dumps) if path.endswith("json") else (yaml.safe_load, yaml.safe_dump)
    Path(path).write_text(dump(load(Path(path).read_bytes()) | changes), "utf-8")


def test_behind_a_pilot_the_advice_is_more_steps_and_not_more_seeds(study):
    compared = leaderboard.load(study)
    assert "train for longer" not in said(study)
    pilots = {
        "PID pilot": {compared.ranked_by: {"score": 91.0}},
        "Human": {compared.ranked_by: {"score": 50}},
    }
    sentences = verdict.of(replace(compared, others=pilots)).sentences
    assert sentences[1] == (
        "bold scores 0.2 points under PID pilot (2 of its 4 seeds ahead) "
        "and 40.8 points above Human (4 of its 4 seeds ahead)."
    )
    assert "train for longer" not in sentences[-1]
    del pilots["Human"]
    assert "before you change the reward" in verdict.of(replace(compared, others=pilots)).sentences[-1]


def test_a_large_loss_is_explained_before_it_is_settled(add_run):
    add_run("good", 0, recovery=90)
    add_run("poor", 0, ["reward=smooth"], recovery=30)
    assert "unknown. It loses most of the points in recovery." in said("runs")


def test_designs_with_the_very_same_policies_share_a_rank_and_need_nothing_more(add_run, hoverpilot):
    for name in ("one", "other"):
        add_run(name, 0, [f"env.boundary.max_altitude_m={len(name) + 50}"], curve=(10, 30, 50, 70))
    printed = hoverpilot("compare", "runs=runs", "out=report")
    assert "the very same policies, so the settings that differ changed nothing" in printed
    assert not re.search("longer|More s", printed)
    assert [one["rank"] for one in read("report/metrics.json").values()] == [1, 1]


@pytest.mark.parametrize(
    ("group", "choices"), [("env/readiness", ("trainer", "live")), ("env/observation", ("body", "classic"))]
)
def test_a_sweeps_designs_are_called_what_was_typed(add_run, group, choices):
    for number, choice in enumerate(choices):
        add_run(choice, 0, ["simulator=emulator", "reward=smooth", f"{group}={choice}"], calm=80 - number)
        edit(f"runs/{choice}/0/config.yaml", name=None, swept=[f"{group}={choice}"])
    designs = leaderboard.load(Path("runs")).designs
    assert [one.name for one in designs] == [f"smooth {group}={choice}" for choice in choices]
    assert all(one.label.endswith(f"{group}={choice}") for one, choice in zip(designs, choices, strict=True))


def test_two_sweeps_that_differ_in_more_than_was_swept_keep_their_full_names(add_run):
    for algo, steps in (("ppo", 1000), ("sac", 2000)):
        add_run(algo, 0, [f"algo={algo}", f"steps={steps}"], calm=steps / 50)
        edit(f"runs/{algo}/0/config.yaml", name=None, swept=[f"steps={steps}"])
    assert "algo=sac" in leaderboard.load(Path("runs")).designs[0].name


def test_the_wait_at_each_reset_is_in_the_verdict_and_the_report(study, hoverpilot):
    for name, wait_s in (("bold", 0.02), ("steady", 2.4)):
        edit(f"runs/{name}/0/curves.json", **{"reset/waited_s": {"step": [9], "value": [wait_s]}})
    assert "It waits 2.4 s at each reset." in hoverpilot("compare", "runs=runs", "out=report")
    assert "<td>0.02</td>" in Path("report/report.html").read_text("utf-8")


def test_only_the_twins_exams_are_called_the_scorecard():
    assert [phrases.heading(f"{one}/scorecard") for one in ("twin", "emulator")] == [
        "scorecard",
        "emulator/mean",
    ]


def test_a_name_with_a_backtick_stays_text_in_every_cell(add_run, hoverpilot):
    for number, name in enumerate(("a`b|<i>", "c`d")):
        add_run(str(number), 0, [f"reward={('smooth', 'classic')[number]}"], calm=50 + number)
        edit(f"runs/{number}/0/config.yaml", name=name)
    hoverpilot("compare", "runs=runs", "out=report")
    page = MarkdownIt().enable("table").render(Path("report/verdict.md").read_text("utf-8"))
    assert "<td>a`b|&lt;i&gt;</td>" in page
    assert "<code>" not in page
    assert "<code>" not in Path("report/report.html").read_text("utf-8").partition("<h2>Scores")[0]


def test_on_a_phone_the_names_stay_as_a_table_scrolls(study, hoverpilot, browser):
    hoverpilot("compare", "runs=runs", "out=report")
    browser.set_viewport_size({"width": 300, "height": 800})
    browser.goto(Path("report/report.html").resolve().as_uri())
    table = browser.locator(".scroll").first
    assert table.evaluate("box => { box.scrollLeft = 999; return box.scrollLeft }") > 30
    assert table.locator("tbody th").first.bounding_box()["x"] >= table.bounding_box()["x"]

"""What each release stored still opens, and goes on. test_docs.py runs the last release's examples."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from support import SHORT_EXAM, dead_port, read, running, write

from hoverpilot import Study, config, pipeline
from hoverpilot.flight.logs import load_flights
from hoverpilot.jobs.train_plan import Train
from hoverpilot.pilots.policy import Policy
from hoverpilot.plans import keys, records
from hoverpilot.reports import leaderboard

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/policy"))


def stored_by(*names):
    return pytest.mark.parametrize(
        "release", [Path(__file__).with_name(one) for one in names], ids=names, indirect=True
    )


@pytest.fixture(params=RELEASES, ids=lambda release: release.name, autouse=True)
def release(request, in_empty_folder):
    shutil.copytree(request.param, ".", dirs_exist_ok=True)


def test_the_policy_scores_what_it_scored(hoverpilot):
    hoverpilot("evaluate", "policy=policy", "out=exam")
    then, now = read("policy/metrics.json"), read("exam/metrics.json")
    kept = [name for name in then if "/" not in name and name != "steps"]
    assert [now[name] for name in kept] == pytest.approx([then[name] for name in kept], rel=1e-3)
    hoverpilot("fly", "policy=policy", "simulator=emulator", "seconds=1")
    hoverpilot("train", "init=policy", "steps=1", *SHORT_EXAM)


@pytest.mark.parametrize(("run", "steps"), [("sweep/0", 3072), ("sac", 3072), ("link", 400)])
def test_a_checkpoint_goes_on(run, steps, hoverpilot):
    before, curve = Policy.load(run).weights, read(f"{run}/curves.json")["reward/total"]["value"]
    hoverpilot("train", f"resume={run}", f"steps={steps}")
    assert read(f"{run}/metrics.json")["steps"] == steps
    assert read(f"{run}/curves.json")["reward/total"]["value"][: len(curve)] == curve
    for name, values in Policy.load(run).weights.items():
        assert np.abs(values - before[name]).max() < 0.2


def test_the_flights_fit_the_aircraft_that_they_fitted(hoverpilot):
    assert sum(flight.duration_s for flight in load_flights("flights")) == pytest.approx(22, abs=0.05)
    hoverpilot("identify", "flights=flights", "out=again")
    then, now = (
        config.load_task([f"aircraft_file={fit}/aircraft.yaml"]).aircraft for fit in ("fit", "again")
    )
    assert now.parameters.trim == pytest.approx(then.parameters.trim, abs=0.01)


def test_the_sweep_ranks_as_it_ranked_and_goes_on(hoverpilot):
    then = read("sweep/metrics.json")
    hoverpilot("compare", "runs=sweep", "out=report")
    now = read("report/metrics.json")
    for name, scores in then.items():
        assert now[name]["twin/calm"] == scores["twin/calm"]
        assert "emulator/calm" in now[name]
    hoverpilot("train", "resume=sweep", "steps=3072")
    assert read("sweep/1/metrics.json")["steps"] == 3072


def test_the_designs_compose():
    Path("mine/reward").mkdir(parents=True)
    for design in Path("designs").iterdir():
        shutil.copy(design, f"mine/reward/old_{design.name}")
        terms = config.load_task([f"reward=old_{design.stem}"], "mine").reward.terms
        assert terms.get("position_penalty", terms.get("near")).weight > 0


@stored_by("cbbfe83")
@pytest.mark.parametrize("run", ["body-axes", "memory", "routine"])
def test_a_policy_of_any_format_scores_what_it_scored_and_goes_on(run, hoverpilot):
    hoverpilot("evaluate", f"policy={run}", *SHORT_EXAM, "episodes=1", "out=exam")
    assert read("exam/metrics.json")["position_rms_m"] == pytest.approx(
        read(f"{run}/metrics.json")["position_rms_m"], rel=1e-3
    )
    before = Policy.load(run).description
    hoverpilot("train", f"resume={run}", "steps=3072")
    assert (Policy.load(run).description, read(f"{run}/metrics.json")["steps"]) == (before, 3072)


@stored_by("cbbfe83")
def test_a_routines_flight_keeps_its_target():
    (flight,) = load_flights("circle")
    assert np.hypot(*(flight.targets[-1, :2] - (1, 0))) == pytest.approx(1)
    assert flight.targets[-1, 1] != 0


@stored_by("cbbfe83")
def test_a_search_and_an_autotune_go_on(hoverpilot):
    assert "trial2" in hoverpilot("search", "resume=search", "trials=3", "hydra/launcher=basic")
    assert config.load_task(["reward=found"], "search").reward.terms["position_penalty"].weight > 0
    hoverpilot("autotune", "resume=autotune")
    assert read("autotune/evaluate/exam.json")["where"] == "emulator/calm"


@stored_by("cbbfe83")
def test_a_rerun_is_another_seed_of_the_same_design(hoverpilot):
    hoverpilot("train", "rerun=sweep/0", "seed=1", "out=sweep/2")
    assert sorted(len(design.runs) for design in leaderboard.load(Path("sweep")).designs) == [1, 2]


def test_a_stored_plan_has_the_keys_that_it_would_have_today():
    for file in Path().rglob("config.yaml"):
        stored = records.read_plan(file.parent)
        today = Train.from_tree(stored | {"out": "."}).to_tree()
        assert keys.differing([keys.training(one, {}) for one in (stored, today)]) == []
        assert keys.differing([keys.final_exams(one) for one in (stored, today)]) == []


@stored_by("7020eef", "e46ffb0")
def test_an_ablation_and_a_search_with_a_goal_go_on(hoverpilot):
    assert "2 jobs, beside 2 that are finished" in hoverpilot("ablate", "resume=ablation", "seeds=2")
    printed = hoverpilot("search", "resume=search", "trials=3", "hydra/launcher=basic")
    assert "trial2" in printed
    assert "The goal" in Path("search/report.html").read_text("utf-8")


@stored_by("7020eef")
def test_a_ramped_run_that_was_extended_stays_apart():
    designs = leaderboard.load(Path("ramped")).designs
    assert {one.settings.get("extended_from"): len(one.runs) for one in designs} == {None: 1, 2048: 1}


@stored_by("e46ffb0")
def test_an_extended_sweep_is_finished_and_more_steps_train_it_afresh(hoverpilot):
    assert "0 jobs, beside 2 that are finished" in hoverpilot("train", "resume=extended")
    (design,) = leaderboard.load(Path("extended")).designs
    assert (design.settings["extended_from"], len(design.runs)) == (2048, 2)
    hoverpilot("train", "resume=extended", "steps=4096")
    (design,) = leaderboard.load(Path("extended")).designs
    assert (design.settings.get("extended_from"), design.settings["steps"]) == (None, 4096)


@stored_by("e46ffb0")
def test_a_sweep_of_seeds_auto_keeps_every_run(hoverpilot):
    then = read("auto/metrics.json")
    assert "0 jobs, beside 8 that are finished" in hoverpilot("train", "resume=auto", "seeds=auto")
    assert read("auto/metrics.json") == then


@stored_by("e46ffb0")
def test_sac_over_the_link_goes_on_from_its_checkpoint(hoverpilot):
    flown = len(load_flights("link-sac/training_flights"))
    hoverpilot("train", "resume=link-sac", "steps=700")
    assert records.read_plan(Path("link-sac"))["extended_from"] == 400
    assert len(load_flights("link-sac/training_flights")) > flown


@stored_by("e46ffb0")
def test_a_pipeline_flies_nothing_again_and_keeps_one_copy_of_its_flights(hoverpilot):
    hoverpilot("compare", "runs=results", "out=report")
    assert read("report/metrics.json") == read("results/report/metrics.json")
    study = yaml.safe_load(Path("study.yaml").read_bytes())
    flown = {name: load_flights(f"results/{name}")[0].states.position for name in ("collect", "pilots")}
    shutil.rmtree("results/collect")  # as DVC did, before it ran a stage again
    shutil.copy("dvc.txt", "dvc.yaml")
    assert pipeline.run(["study.yaml", "--out", "results", "--stage", "plan"]) == 2
    Path("dvc.yaml").unlink()
    with dead_port() as port:
        for stage in ("collect", "evaluate"):
            study[stage]["overrides"][0] = f"simulator.port={port}"
        study["evaluate"]["overrides"].append("exam.target_offset_m=0")  # that release's exam
        write("study.yaml", yaml.safe_dump(study))
        for stage in ("plan", "collect", "pilots"):
            assert pipeline.run(["study.yaml", "--out", "results", "--stage", stage]) == 0
    assert not Path("results/realflight").exists()
    for name, positions in flown.items():
        assert (load_flights(f"results/{name}")[0].states.position == positions).all()
    assert len(list(Path("results/pilots").rglob("*.parquet"))) == 1


@stored_by("e46ffb0")
def test_an_mlflow_model_loads_where_hoverpilot_is_not_yet_imported():
    script = "import mlflow; print(mlflow.pyfunc.load_model('mlflow/model').get_raw_model())"
    with running("-c", script) as process:
        assert "<Policy: SAC" in process.communicate()[0]


@stored_by("7020eef")
def test_a_coached_flight_a_normalised_policy_and_dvcs_results_open(hoverpilot):
    assert "coach" in load_flights("coached")[0].flown_by
    hoverpilot("evaluate", "policy=normalized", *SHORT_EXAM, "episodes=1", "out=exam")
    assert read("exam/metrics.json") == pytest.approx(read("normalized/exam/metrics.json"), rel=1e-3)
    hoverpilot("compare", "runs=results", "out=report")
    assert read("report/metrics.json") == read("results/report/metrics.json")


def test_every_study_opens_in_python():
    for folder in ("sweep", "auto", "extended", "sac", "link", "link-sac", "search", "ablation", "results"):
        if Path(folder).is_dir():
            study = Study.open(folder)
            first = study.runs.iloc[0]
            assert first.design in study.verdict or "learnt" in study.verdict
            assert {"design", "seed"} <= {*study.episodes} & {*study.curves}
            assert len(study.effects) > 0 or study.runs.design.nunique() == 1
            assert study.policy(first.design, seed=first.seed).weights
            flight = study.flights(first.design, "calm")[0].to_frame()
            if stored := sorted(Path(folder, first.folder).glob("flights/*.parquet")):
                assert list(flight.north_m) == pytest.approx(
                    list(pd.read_parquet(stored[0]).north_m), abs=1e-4
                )

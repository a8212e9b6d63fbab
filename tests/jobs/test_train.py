import re
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
import yaml
from support import QUICK, ROOT, SHORT_EXAM, mlflow_run, read, running, sends_signals, wait_for

from hoverpilot.flight.logs import load_flights
from hoverpilot.learning import learner
from hoverpilot.pilots.policy import Policy

FIT = f"aircraft_file={ROOT}/tests/releases/1c1a4a4/fit/aircraft.yaml"


@pytest.fixture
def run(untrained):
    return Path(shutil.copytree(untrained, "run"))


def test_a_run_says_its_steps_and_takes_mlflows_own_experiment_name(hoverpilot, monkeypatch):
    monkeypatch.setenv("MLFLOW_EXPERIMENT_NAME", "thesis")
    printed = hoverpilot("train", *QUICK, "out=run")
    assert re.match(r"Training ppo for 2,048 steps \(regime=twin\)\. Expect about \d+ s\.", printed)
    client, run = mlflow_run("run")
    assert client.get_experiment(run.info.experiment_id).name == "thesis"


def test_resume_without_the_checkpoint_is_refused(run, hoverpilot):
    (run / "checkpoint.safetensors").unlink()
    before = {path: path.read_bytes() for path in run.rglob("*.*")}
    assert "init=run" in hoverpilot("train", "resume=run", "steps=4096", status=2)
    assert {path: path.read_bytes() for path in run.rglob("*.*")} == before


@pytest.mark.parametrize(
    ("where", "envs", "rate"),
    [(("simulator=emulator", "algo.params.n_steps=50"), 1, 1e-3), ((FIT,), 1024, 4e-3)],
)
def test_what_ran_is_what_is_saved_and_logged(where, envs, rate, hoverpilot, monkeypatch):
    models, build = [], learner.build
    monkeypatch.setattr(learner, "build", lambda *given: models.append(build(*given)) or models[0])
    hoverpilot("train", *where, "steps=200", *SHORT_EXAM, "schedule.exams=0", "scorecard=none", "out=run")
    stored, logged = (
        yaml.safe_load(Path("run/config.yaml").read_bytes())["algo"],
        mlflow_run("run")[1].data.params,
    )
    assert (models[0].n_envs, models[0].lr_schedule(1)) == (envs, rate)
    assert (stored["envs"], stored["params"]["learning_rate"]) == (envs, rate)
    assert (logged["algo.envs"], logged["algo.params.learning_rate"]) == (str(envs), str(rate))


def test_init_starts_from_the_policys_weights(trained, hoverpilot):
    hoverpilot("train", *QUICK, f"init={trained}", "algo.params.learning_rate=1e-9", "out=run")
    for name, values in Policy.load(trained).weights.items():
        assert Policy.load("run").weights[name] == pytest.approx(values, abs=1e-5)


def test_the_default_run_learns_to_hover(trained):
    metrics = read(trained / "metrics.json")
    assert metrics["episodes"] == 100
    assert metrics["success_rate"] >= 0.95


def test_a_twin_policy_takes_every_exam(trained):
    metrics, exams = read(trained / "metrics.json"), ("calm", "recovery", "gusts", "latency")
    rates = [metrics[f"{exam}/success_rate"] for exam in exams]
    assert (rates[0], metrics["scorecard/success_rate"]) == (
        metrics["success_rate"],
        pytest.approx(sum(rates) / 4),
    )
    assert rates[1] < rates[0]
    assert mlflow_run(trained)[1].data.metrics["twin/recovery/success_rate"] == rates[1]


def test_a_measure_is_its_term_without_the_weight_even_at_zero(hoverpilot):
    hoverpilot("train", *QUICK, "reward.terms.speed_penalty.weight=0", "out=run")
    curves = {key: np.array(curve["value"]) for key, curve in read("run/curves.json").items()}
    assert curves["reward/stick_movement_penalty"] == pytest.approx(0.1 * curves["measure/stick_change"])
    assert curves["reward/speed_penalty"].max() == 0 < curves["measure/speed_m_s"].min()


def test_the_policy_hovers_over_the_link_and_its_run_gets_the_score(trained, hoverpilot):
    hoverpilot("evaluate", f"policy={trained}", "simulator=emulator", "episodes=1", "out=exam")
    assert read("exam/metrics.json")["success_rate"] == 1
    assert load_flights("exam")[0].duration_s == pytest.approx(20, abs=0.02)
    assert mlflow_run(trained)[1].data.metrics["emulator/calm/success_rate"] == 1


def test_a_seed_gives_the_same_policy(untrained, hoverpilot):
    hoverpilot("train", *QUICK, "out=again")
    assert Path("again/policy.safetensors").read_bytes() == (untrained / "policy.safetensors").read_bytes()


def test_a_policy_refuses_another_observation_or_algorithm(untrained, hoverpilot):
    assert "trained with env.observation = compact" in hoverpilot(
        "evaluate", f"policy={untrained}", "env/observation=classic", status=2
    )
    assert "trained with another algo" in hoverpilot("train", f"init={untrained}", "algo=sac", status=2)


def test_a_finished_run_is_not_overwritten_but_can_go_on(untrained, hoverpilot):
    shutil.copytree(untrained, "run")
    assert "already holds" in hoverpilot("train", "out=run", status=2)
    assert "larger steps=" in hoverpilot("train", "resume=run", status=2)
    assert "cannot apply" in hoverpilot("train", "resume=run", "seed=1", status=2)
    hoverpilot("train", "resume=run", "steps=4096")
    assert read("run/metrics.json")["steps"] == 4096


@sends_signals
@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, "KILLED"), (9, "RUNNING")])
def test_a_stopped_run_resumes_as_the_same_mlflow_run(number, status, hoverpilot):
    with running(
        "-m", "hoverpilot.train", *QUICK, "steps=100000000", "schedule.checkpoint_every_s=0", "out=run"
    ) as process:
        wait_for(Path("run/curves.json").exists, process)
        process.send_signal(number)
        assert process.wait(60) != 0
    before = mlflow_run("run")[1].info
    assert before.status == status
    hoverpilot("train", "resume=run", "steps=30720")
    after = mlflow_run("run")[1].info
    assert (after.run_id, after.status) == (before.run_id, "FINISHED")
    assert read("run/metrics.json")["steps"] >= 30720


@pytest.mark.parametrize("algo", ["ppo", "sac"])
def test_it_trains_through_the_emulator(algo, hoverpilot):
    small = (
        ["algo.params.n_steps=50", "algo.params.batch_size=25"]
        if algo == "ppo"
        else ["algo.params.learning_starts=10", "algo.ground_updates=20", "+algo.params.min_gradient_steps=2"]
    )
    hoverpilot(
        "train",
        "simulator=emulator",
        f"algo={algo}",
        "steps=200",
        "env.episode_s=1",
        "env.controls=[elevator,throttle]",
        *small,
        *SHORT_EXAM,
        "out=run",
    )
    curves = read("run/curves.json")
    assert "train/n_updates" in curves
    assert "exam/success_rate" not in curves
    assert sum(len(flight) - 1 for flight in load_flights("run/training_flights")) >= 180
    assert Policy.load("run").description.controls.active == ("elevator", "throttle")
    hoverpilot("train", "resume=run", "steps=400", "env.readiness.timeout_s=99")
    assert "timeout_s: 99" in Path("run/config.yaml").read_text("utf-8")


def test_a_flawed_reward_is_warned_of(hoverpilot):
    assert "warning: reward=naive: Crashing pays" in hoverpilot("train", *QUICK, "reward=naive")

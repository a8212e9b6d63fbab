import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
from support import QUICK, SHORT_EXAM, dead_port, mlflow_run, read, running, sends_signals, task, wait_for

from hoverpilot.flight.logs import load_flights
from hoverpilot.pilots.policy import Policy


def test_the_default_run_learns_to_hover(trained):
    metrics = read(trained / "metrics.json")
    assert metrics["episodes"] == 100
    assert metrics["success_rate"] >= 0.95


def test_mlflow_holds_the_run(trained):
    client, run = mlflow_run(trained)
    assert (run.info.run_name.split(" #")[0], run.info.status) == ("seed0-balanced-ppo", "FINISHED")
    assert (run.data.params["seed"], run.data.params["reward.terms.alive_bonus.weight"]) == ("0", "4.0")
    for term in task().reward.terms:
        assert len(client.get_metric_history(run.info.run_id, f"reward/{term}")) > 20
    assert {"termination/altitude_too_low", "exam/success_rate", "twin/calm/success_rate"} <= set(
        run.data.metrics
    )
    assert {"policy", "flight.gif", "curves.png"} <= {
        file.path for file in client.list_artifacts(run.info.run_id)
    }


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
    assert "trained with env.observation = body" in hoverpilot(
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
        else ["algo.params.learning_starts=10"]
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


def test_a_tracking_server_that_is_down_is_an_error_before_training(hoverpilot, monkeypatch):
    with dead_port() as port:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{port}")
        assert f"MLflow store at http://127.0.0.1:{port}" in hoverpilot("train", *QUICK, "out=run", status=1)
    assert not Path("run").exists()


def test_a_store_that_fails_later_costs_nothing(hoverpilot, monkeypatch):
    def fail(*_, **__):
        raise ConnectionError("gone")

    for method in ("log_batch", "log_artifact", "set_terminated"):
        monkeypatch.setattr(f"mlflow.MlflowClient.{method}", fail)
    assert hoverpilot("train", *QUICK, "out=run").count("MLflow failed (gone)") == 1
    assert read("run/metrics.json")["steps"] == 2048

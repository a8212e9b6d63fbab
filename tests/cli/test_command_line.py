import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from support import (
    QUICK,
    ROOT,
    SHORT_EXAM,
    pasted,
    plan,
    read,
    running,
)

from hoverpilot import config
from hoverpilot.__main__ import run as run_command
from hoverpilot.cli.command import NAMES
from hoverpilot.common.validation import flatten
from hoverpilot.link import RFLinkClient

FIT = f"aircraft_file={ROOT / 'tests/releases/cbbfe83/fit/aircraft.yaml'}"
SITUATIONS = [(), (FIT,), ("routine=random",), ("simulator=emulator",), (FIT, "init=generalist")]


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("train sed=1", "sed"),
        ("train reward=agressive", "reward/agressive"),
        ("train rewrd=smooth", "rewrd"),
        ("train +reward.typo=1", "reward.typo"),
        ("train reward.terms.position_penalty.weight=nan", "position_penalty.weight"),
        ("train reward.terms.position_penalty.weight=-1", "position_penalty"),
        ("train reward.terms.terminal_penalty.weight=5", "terminal_penalty"),
        ("train algo.params.learning_rate=nan", "learning_rate"),
        ("train +algo.params.lerning_rate=1", "lerning_rate"),
        ("train env.target=[7,0,2]", "env.target"),
        ("train env.controls=[flaps]", "env.controls"),
        ("train algo.params.n_epochs=0", "n_epochs"),
        ("train +algo.params.vf_coef=abc", "vf_coef"),
        ("train algo=sac algo.params.train_freq=[1,episode]", "train_freq"),
        ("autotune +algo.params.n_step=3", "n_step"),
        ("autotune seconds=3", "seconds"),
        ("autotune env.controls=[throttle]", "env.controls"),
        ("train steps=0", "steps"),
        ("train seed", "seed"),
        ("train seed=0,1", "multirun"),
        ("train -m seed=0,-1", "seed"),
        ("train -m seed=interval(0,9)", "hoverpilot search"),
        ("train steps=${preset:{default:1}}", "Write the twin's value"),
        ("train regime=moon", "Choose from: fine_tune, fit"),
        ("train rank_by=calm", "only a sweep"),
        ("train -m seeds=2 rank_by=storm", "twin/calm"),
        ("train -m seeds=2 baseline=other", "none of the designs"),
        ("train aircraft_file=absent.yaml", "absent.yaml"),
        ("train init=absent", "absent"),
        ("train resume=absent", "absent"),
        ("train -m simulator=realflight seed=0,1 hydra.launcher.n_jobs=2", "one aircraft"),
        ("train -m --cfg job seed=0,1", "Only one of"),
        ("train -m seed=0,1 hydra.sweep.subdir=same", "two jobs one folder"),
        ("train -m seed=range(0,1000000)", "limit of 10,000"),
        ("train -m seed=range(0,1000) steps=range(1,1000)", "limit of 10,000"),
        ("train algo.envs=100000000", "limit of 65,536"),
        ("train algo.params.policy_kwargs.net_arch=[1000000]", "limit of 16 layers of 4096"),
        ("train algo=sac algo.params.buffer_size=10000000000", "limit"),
        ("train +a=" + "[" * 3000 + "]" * 3000, "nested too deeply"),
        ("train reward.terms.speed_penalty.function=os.system", "standard library"),
        ("evaluate policy=pid episodes=100000000", "limit of 100,000"),
        ("train rerun=absent", "rerun=absent"),
        ("train recipe=absent", "Choose from"),
        ("train +experiment=absent", "recipe="),
        ("train -m seed=shuffle(range(1000000000))", "limit of 10,000"),
        ("search simulator=emulator", "only the twin"),
        ("search +search.terms.wobble.weight={low:1,high:2}", "search.terms.wobble"),
        ("search +search.terms.spin_penalty.weight={low:-1,high:2}", "0 or more"),
        ("search +search.terms.spin_penalty.weight={low:3,high:2}", "A under B"),
        ("search trials=1000000", "limit of 10,000"),
        ("search -m seed=0,1", "Leave out -m"),
        ("evaluate", "policy="),
        ("evaluate policy=absent", "absent"),
        ("evaluate policy=pid simulator=realflight exam=gusts", "exam=gusts"),
        ("collect simulator.airframe=jumbo", "jumbo"),
        ("identify flights=absent", "absent"),
        ("compare runs=absent", "absent"),
    ],
    ids=lambda text: text[:60],
)
def test_bad_input_is_named_before_any_work(line, named, capsys, tmp_path):
    command, *arguments = line.split()
    assert run_command(command, arguments) != 0
    message = capsys.readouterr().err
    assert named in message
    assert len(message) < 500
    assert not list(tmp_path.iterdir())


def test_help_doctor_and_errors_import_neither_torch_nor_mlflow():
    script = """
import contextlib, socket, sys
from hoverpilot.cli.command import NAMES
from hoverpilot.__main__ import run as run_command
for command in NAMES:
    with contextlib.suppress(SystemExit):
        run_command(command, ["--help"])
assert run_command("train", ["steps=0"]) == 2
with socket.socket() as ours:
    ours.bind(("127.0.0.1", 0))
    assert run_command("doctor", [f"simulator.port={ours.getsockname()[1]}"]) == 1
assert not {"torch", "mlflow"} & set(sys.modules)
"""
    printed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert printed.count("usage: hoverpilot") == len(NAMES)


@pytest.mark.parametrize("line", ["--cfg seed=7", "seed=7 --cfg job"])
def test_cfg_prints_the_config(line, hoverpilot):
    assert "seed: 7" in hoverpilot("train", *line.split())


@pytest.mark.parametrize("text", ["내 비행 (1)", "a=b,c", "${seed}", "it's", "007", r"C:\new\table"])
def test_a_name_stays_text(text):
    assert config.load_plan("train", [f"name={text}"]).name == text


@pytest.mark.parametrize("new", ["algo.params.target_kl=0.1", "reward.terms.mine={function:alive,weight:1}"])
def test_a_key_that_only_needs_a_plus_is_not_called_misspelt(new, hoverpilot):
    (advised,) = pasted(hoverpilot("train", new, status=2).rpartition("To add it, type ")[2])
    assert config.load_plan("train", [advised]).overrides == (f"+{new}",)
    assert "Check its spelling" in hoverpilot("train", "reward.terms.postion_penalty.weight=1", status=2)


def test_emulate_serves_on_loopback():
    with running("-m", "hoverpilot", "emulate", "port=0") as process:
        host, port = process.stdout.readline().split()[4].split(":")
        assert host == "127.0.0.1"
        with RFLinkClient(host, int(port), timeout_s=10) as client:
            assert client.step().m_currentAircraftStatus == "CAS-FLYING"


@pytest.mark.parametrize(
    "line", [*(("train", *one) for one in SITUATIONS), ("autotune",), ("search",)], ids=range(7)
)
def test_cfg_prints_what_will_run(line, hoverpilot):
    tree = yaml.safe_load(hoverpilot(*line, "--cfg", "job", "--resolve"))
    if isinstance(features := tree["env"]["observation"]["features"], dict):  # which the plan lists
        tree["env"]["observation"]["features"] = [{"function": name} | one for name, one in features.items()]
    printed = flatten(tree)
    will_run = flatten(plan(*line).to_tree())

    def agree(shown, used):
        """The plan spells out the defaults of what a list holds."""
        if isinstance(shown, dict):
            return all(agree(value, used[key]) for key, value in shown.items())
        if isinstance(shown, list):
            return len(shown) == len(used) and all(map(agree, shown, used))
        return shown in (used, None) or (used is None and not shown)  # a plan leaves out what is off

    assert [key for key, value in printed.items() if not agree(value, will_run.get(key))] == []


def test_a_tilde_is_the_home_folder(hoverpilot, monkeypatch, tmp_path):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    hoverpilot("train", *QUICK, "out=~/run")
    hoverpilot("evaluate", "policy=~/run", *SHORT_EXAM, "out=~/exam")
    assert [path.name for path in Path().iterdir()] == ["home"]
    assert read("home/exam/exam.json")["policy_sha256"]


def test_a_run_in_a_folder_named_pid_is_that_run(untrained, hoverpilot):
    shutil.copytree(untrained, "pid")
    hoverpilot("evaluate", "policy=pid", *SHORT_EXAM, "out=out")
    assert read("out/metrics.json")["position_rms_m"] == read("pid/metrics.json")["position_rms_m"]

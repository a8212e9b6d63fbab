import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium
import hydra
import pytest
from support import pasted, write

from hoverpilot import config
from hoverpilot.__main__ import run as run_command
from hoverpilot.cli.command import NAMES
from hoverpilot.config.compose import Composer
from hoverpilot.config.sources import CONF
from hoverpilot.errors import ConfigError
from hoverpilot.study.plans import Gym

DESIGN = "defaults: [balanced, _self_]\nterms:\n  position_penalty:\n    weight: 0.001\n"


def load_design(folder, content, name="mine"):
    (folder / "reward").mkdir(exist_ok=True)
    (folder / "reward" / f"{name}.yaml").write_bytes(content)
    return config.load_task([f"reward={name}"], folder).reward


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


def test_a_design_from_notepad_is_the_same_design(tmp_path):
    typed = ("# 위치 가중치\n" + DESIGN).replace("0.001", "1e-3  # 작게").replace("\n", "\r\n")
    clean = load_design(tmp_path, DESIGN.encode())
    assert clean.terms["position_penalty"].weight == 0.001
    assert load_design(tmp_path, typed.encode("utf-8-sig")) == clean


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (DESIGN.replace("0.001", "0,5").encode(), r"position_penalty\.weight.*decimal point"),
        (DESIGN.replace("\n    weight: 0.001", " {weight: 0,5}").encode(), "position_penalty.*decimal comma"),
        (DESIGN.replace("    weight", "\tweight").encode(), r"mine\.yaml, line 4.*tabs"),
        (DESIGN.replace("position", "positon").encode(), "positon_penalty.*spelling"),
        (DESIGN.encode("utf-16"), r"mine\.yaml is not UTF-8"),
        (b"terms: " + b"[" * 5000 + b"]" * 5000, "nested"),
        (
            b"a0: &a0 [0]\n"
            + b"".join(b"a%d: &a%d [*a%d, *a%d]\n" % (n + 1, n + 1, n, n) for n in range(40)),
            "limit of 20,000",
        ),
        (
            (DESIGN + '  mine: {function: support.held, weight: 1, params: {seconds: "0,5"}}').encode(),
            "mine.*decimal point",
        ),
    ],
    ids=range(8),
)
def test_a_mistyped_design_names_the_place(content, message, tmp_path):
    with pytest.raises(ConfigError, match=message):
        load_design(tmp_path, content)


def test_a_file_named_like_a_built_in_goes_before_it(tmp_path):
    assert load_design(tmp_path, DESIGN.encode(), "smooth").terms["position_penalty"].weight == 0.001
    (tmp_path / "train.yaml").write_text("seed: 1", "utf-8")
    with pytest.raises(ConfigError, match="--config-name"):
        config.load_plan("train", [], tmp_path)


@pytest.mark.parametrize("text", ["내 비행 (1)", "a=b,c", "${seed}", "it's", "007", r"C:\new\table"])
def test_a_name_stays_text(text):
    assert config.load_plan("train", [f"name={text}"]).name == text


def test_envs_can_be_made_inside_someone_elses_hydra_app(tmp_path):
    (tmp_path / "theirs.yaml").write_text("answer: 42", "utf-8")
    with hydra.initialize_config_dir(str(tmp_path), version_base="1.3"):
        assert (
            gymnasium.make("HoverPilot/Twin-v0", overrides=["reward=smooth"]).unwrapped.task.reward.name
            == "smooth"
        )
        assert hydra.compose("theirs").answer == 42


@pytest.mark.parametrize("new", ["algo.params.target_kl=0.1", "reward.terms.mine={function:alive,weight:1}"])
def test_a_key_that_only_needs_a_plus_is_not_called_misspelt(new, hoverpilot):
    (advised,) = pasted(hoverpilot("train", new, status=2).rpartition("To add it, type ")[2])
    assert config.load_plan("train", [advised]).overrides == (f"+{new}",)
    assert "Check its spelling" in hoverpilot("train", "reward.terms.postion_penalty.weight=1", status=2)


@pytest.mark.parametrize("where", ["config_dir", "main_dir"])
def test_a_plan_keeps_the_files_that_it_was_made_of_after_any_edit_or_choice(where):
    def kept(*overrides):
        plan = config.load(Gym, Composer("gym", **{where: Path("mine").resolve()}), overrides)
        return {Path(place).stem for place in plan.sources} & {"a", "b", "c"}

    shutil.copytree(CONF, "mine")
    for name in "abc":
        write(f"mine/recipe/{name}.yaml", "aircraft_file: null")
        write(f"mine/parts/{name}.yaml", "terms: {}")
    assert [kept("recipe=[a,b]"), kept("recipe=[a,c]"), kept()] == [{"a", "b"}, {"a", "c"}, set()]
    for part in "ab":
        write("mine/reward/mine.yaml", f"defaults: [balanced, /parts/{part}@_here_]")
        assert kept("reward=mine") == {part}
    write("mine/parts/b.yaml", "defaults: [c]")
    assert kept("reward=mine") == {"b", "c"}

from pathlib import Path

import pytest
from support import write

from hoverpilot import config
from hoverpilot.config.compose import Composer
from hoverpilot.errors import ConfigError
from hoverpilot.plans.base import Gym

DESIGN = "defaults: [balanced, _self_]\nterms:\n  position_penalty:\n    weight: 0.001\n"


def load_design(folder, content, name="mine"):
    (folder / "reward").mkdir(exist_ok=True)
    (folder / "reward" / f"{name}.yaml").write_bytes(content)
    return config.load_task([f"reward={name}"], folder).reward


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
        (DESIGN.replace("terms:", "terms:\xa0").encode(), r"mine\.yaml, line \d.*no-break space"),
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
    ids=range(9),
)
def test_a_mistyped_design_names_the_place(content, message, tmp_path):
    with pytest.raises(ConfigError, match=message):
        load_design(tmp_path, content)


def test_a_file_named_like_a_built_in_goes_before_it(tmp_path):
    assert load_design(tmp_path, DESIGN.encode(), "smooth").terms["position_penalty"].weight == 0.001
    (tmp_path / "train.yaml").write_text("seed: 1", "utf-8")
    with pytest.raises(ConfigError, match="--config-name"):
        config.load_plan("train", [], tmp_path)


def test_a_plan_keeps_the_files_that_it_was_made_of_after_any_edit_or_choice():
    def kept(*overrides):
        plan = config.load(Gym, Composer("gym", "mine"), overrides)
        return {Path(place).stem for place in plan.sources} & {"a", "b", "c"}

    for name in "abc":
        write(f"mine/recipe/{name}.yaml", "aircraft_file: null")
        write(f"mine/parts/{name}.yaml", "terms: {}")
    assert [kept("recipe=[a,b]"), kept("recipe=[a,c]"), kept()] == [{"a", "b"}, {"a", "c"}, set()]
    for part in "ab":
        write("mine/reward/mine.yaml", f"defaults: [balanced, /parts/{part}@_here_]")
        assert kept("reward=mine") == {part}
    write("mine/parts/b.yaml", "defaults: [c]")
    assert kept("reward=mine") == {"b", "c"}


def test_a_users_design_wins_over_a_newer_built_in_of_its_name():
    write("mine/reward/tuned.yaml", "defaults: [balanced, _self_]\nterms: {spin_penalty: {weight: 77}}")
    assert config.load_task(["reward=tuned"], "mine").reward.terms["spin_penalty"].weight == 77


def test_a_file_with_no_name_is_named_after_itself():
    write("mine/exam/strict.yaml", "defaults: [gusts, _self_]\nmax_position_rms_m: 0.1")
    write("mine/scorecard/more.yaml", "defaults: [all, /exam@strict: strict, _self_]")
    write("mine/algo/slow.yaml", "defaults: [ppo, _self_]\nthreads: 2")
    assert config.load_plan("evaluate", ["policy=pid", "exam=strict"], "mine").exam.name == "strict"
    training = config.load_plan("train", ["scorecard=more", "algo=slow"], "mine")
    assert (list(training.listed_exams)[-1], training.algo.name) == ("strict", "slow")


def test_a_file_with_a_preset_is_told_what_to_write():
    write(
        "mine/algo/old.yaml", "defaults: [ppo, _self_]\n# ${if:a,b,c}\nenvs: ${preset:{link:1, default:64}}"
    )
    with pytest.raises(ConfigError, match=r"old\.yaml uses \$\{preset:.*Write the twin's value.*algo/tuned"):
        config.load_plan("train", ["algo=old"], "mine")


def test_a_typed_weight_of_0_under_a_ramp_is_refused_and_any_other_ramp_runs():
    write(
        "mine/reward/mine.yaml",
        "defaults: [balanced, _self_]\nterms: {spin_penalty: {ramp: {from: 2, until: 1}}}",
    )

    def weight_at_first(*overrides):
        typed = [f"reward.terms.spin_penalty.{one}" for one in overrides]
        return config.load_task(["reward=mine", *typed], "mine").reward.at(0).terms["spin_penalty"].weight

    with pytest.raises(ConfigError, match=r"Add reward\.terms\.spin_penalty\.ramp=null"):
        weight_at_first("weight=0")
    assert weight_at_first("weight=0", "ramp=null") == 0
    assert weight_at_first("weight=0", "ramp.from=3") == 3

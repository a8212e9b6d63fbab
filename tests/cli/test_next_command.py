from pathlib import Path

import yaml
from support import (
    QUICK,
    ROOT,
    SHORT_EXAM,
    pasted,
    plan,
    write,
)

from hoverpilot import identify


def test_the_training_that_identify_suggests_is_autotunes():
    command, _, *overrides = identify.next_command(plan("identify", "flights=x"))
    fit = f"aircraft_file={ROOT}/tests/releases/1c1a4a4/fit/aircraft.yaml"
    by_hand, automatic = plan(command, fit, *overrides), plan("autotune")
    for part in ("env", "reward", "algo", "schedule", "init"):
        assert getattr(by_hand, part) == getattr(automatic, part)


def test_the_next_command_is_as_a_user_would_type_it(hoverpilot, tmp_path):
    (tmp_path / "my conf").mkdir()
    where = ("simulator=emulator", "simulator.airframe=foamy")
    printed = hoverpilot(
        "evaluate",
        "--config-dir",
        "my conf",
        "policy=pid",
        *where,
        "episodes=1",
        "exam.duration_s=1",
        "exam.window_s=1",
    )
    words = pasted(printed.rpartition("Next: ")[2])
    assert words[2:] == ["hoverpilot.fly", "policy=pid", *where, "--config-dir", "my conf"]


def test_the_next_commands_work_after_training_on_the_users_aircraft(hoverpilot):
    write(
        "mine/aircraft/mine.yaml", "defaults: [foamy, _self_]\nname: mine\nparameters: {hover_throttle: 0.5}"
    )
    printed = hoverpilot("train", "-cd", "mine", "aircraft=mine", *QUICK, "out=run")
    for short in (SHORT_EXAM, ["seconds=0.1"]):
        _, _, module, *words = pasted(printed.rpartition("Next: ")[2])
        printed = hoverpilot(module.removeprefix("hoverpilot."), *words, *short, f"out={module}")
    saved = yaml.safe_load(Path("hoverpilot.fly/fly.yaml").read_bytes())
    assert saved["simulator"]["twin_airframe"]["parameters"]["hover_throttle"] == 0.5

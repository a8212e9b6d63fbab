import pytest
from support import write

from hoverpilot import config
from hoverpilot.config.sources import CONF
from hoverpilot.errors import ConfigError


@pytest.mark.parametrize("recipe", sorted(path.stem for path in CONF.glob("recipe/*.yaml")))
def test_every_recipe_composes(recipe):
    command = "autotune" if recipe == "autotune" else "train"
    assert config.load_plan(command, [f"recipe={recipe}", "steps=7"]).steps == 7


@pytest.mark.parametrize(
    ("command", "chosen"), [("train", "recipe=own"), ("autotune", "recipe=own"), ("train", "+experiment=own")]
)
def test_a_recipe_sets_any_key_or_group_and_typing_wins(command, chosen):
    text = "# @package _global_\ndefaults: [override /env/observation: classic, override /reward: smooth]\n"
    for group in ("recipe", "experiment"):
        write(f"mine/{group}/own.yaml", text + "seed: 5\nexperiment: ours\nschedule: {exams: 2}")
    plan = config.load_plan(command, [chosen, "seed=6"], "mine")
    assert (plan.env.observation.name, plan.reward.name, plan.schedule.exams) == ("classic", "smooth", 2)
    assert (plan.seed, plan.experiment) == (6, "ours")
    with pytest.raises(ConfigError, match=r"MLflow's experiment.*\+experiment=NAME"):
        config.load_plan(command, ["experiment=other"], "mine")

"""Names a training run from its stored plan, for the terminal and for MLflow."""

import re

from hoverpilot.common.validation import Tree, key_of

TERMS = "reward.terms."
LONG_SEED = 100_000  # and over, as a search's are


def of_run(plan: Tree) -> str:
    """Such as `seed0-balanced-ppo`. MLflow's UI cuts off the end, so what tells runs apart comes first."""
    seed, design = f"seed{plan['seed']}", _design_and_algorithm(plan)
    name = f"{seed}-{design}" if plan["seed"] < LONG_SEED else f"{design}-{seed}"
    return _with_overrides(name, plan)


def of_design(plan: Tree) -> str:
    """The name of the run without its seed."""
    return _with_overrides(_design_and_algorithm(plan), plan)


def _design_and_algorithm(plan: Tree) -> str:
    return f"{plan['name'] or plan['reward']['name']}-{plan['algo']['name']}"


def _with_overrides(name: str, plan: Tree) -> str:
    """What was swept goes before the name, and any other typed weight after it."""
    in_the_name = ("name", "algo") if plan["name"] else ("reward", "algo")
    swept = [one for one in plan.get("swept", ()) if key_of(one) not in in_the_name]
    weights = [
        one for one in plan["overrides"] if re.match(rf"{TERMS}\w+\.weight=", one) and one not in swept
    ]
    return " ".join(word.removeprefix(TERMS) for word in (*swept, name, *weights))

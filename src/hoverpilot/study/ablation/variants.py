"""The changes that an ablation makes to a design."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass

from hoverpilot.common.marks import NOT_TRAINING, marked
from hoverpilot.common.validation import Tree, flatten, is_under
from hoverpilot.errors import ConfigError
from hoverpilot.study.training_plan import TrainingPlan
from hoverpilot.task import RewardConfig, terms
from hoverpilot.task.lookup import find_function

TERMS = "reward.terms."


@dataclass(frozen=True, eq=False)
class Variant:
    subject: str  # the term that is switched off, or the key that is varied
    factor: float  # on its value
    changes: Tree  # by dotted key

    @property
    def name(self) -> str:
        subject = self.subject.replace(".params.", ".")
        return f"{subject} × {self.factor:g}" if self.factor else f"without {subject}"

    @property
    def folder(self) -> str:
        return f"{self.subject}-x{self.factor:g}"


def each_term_off(design: RewardConfig) -> list[Variant]:
    return [
        Variant(name, 0, {f"{TERMS}{name}.weight": 0, f"{TERMS}{name}.ramp": None})
        for name, term in design.terms.items()
        if term.weight or term.ramp
    ]


def each_at_levels(
    design: RewardConfig, plan: Tree, keys: Sequence[str], levels: Sequence[float]
) -> list[Variant]:
    """A key is a term's, such as position_penalty.weight, or any other number of `train`."""
    settings, variants = flatten(plan), []
    for key in dict.fromkeys(key.removeprefix(TERMS) for key in keys):
        whole = TERMS + key if key.partition(".")[0] in design.terms else key
        usual = settings.get(whole) or _default_param(design, key)
        if isinstance(usual, bool) or not isinstance(usual, int | float) or not usual:
            raise ConfigError(
                f"vary: {key} must be a number other than 0, such as {next(iter(design.terms))}.weight. "
                "Check its spelling, or give it a value first."
            )
        if is_under(key, "exam", *marked(TrainingPlan, NOT_TRAINING)):
            raise ConfigError(f"vary: {key} does not shape what is learnt. For the budget, vary `steps`.")
        counts, tried = isinstance(usual, int) and not whole.startswith(TERMS), [usual]
        ramp_from = f"{whole.removesuffix('.weight')}.ramp.from"
        for factor in sorted(levels):
            if (value := round(usual * factor) if counts else usual * factor) not in tried:
                tried.append(value)
                changes: Tree = {whole: value}
                if ramp_from in settings:
                    changes[ramp_from] = settings[ramp_from] * factor
                if key == "steps":
                    changes["earlier_steps"] = [round(one * factor) for one in plan.get("earlier_steps", ())]
                variants.append(Variant(key, factor, changes))
    return variants


def _default_param(design: RewardConfig, key: str) -> object:
    """What a function takes for one of its params, where the design does not give it."""
    name, is_param, param = key.partition(".params.")
    if not is_param or name not in design.terms or not (function := design.terms[name].function):
        return None
    if (function, param) == ("boundary_proximity", "margin_ratio"):
        return design.boundary.margin_ratio
    declared = inspect.signature(find_function(function, terms)).parameters.get(param)
    return declared and declared.default

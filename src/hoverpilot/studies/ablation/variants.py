"""The changes that an ablation makes to a design."""

import inspect
import pkgutil
import re
from collections.abc import Sequence
from dataclasses import dataclass

from hoverpilot.common.marks import NOT_TRAINING, marked
from hoverpilot.common.validation import Tree, flatten, is_under
from hoverpilot.errors import ConfigError
from hoverpilot.plans.naming import TERMS
from hoverpilot.plans.training import TrainingPlan
from hoverpilot.task import RewardConfig, terms
from hoverpilot.task.lookup import find_function


@dataclass(frozen=True, eq=False)
class Variant:
    subject: str  # the term that is switched off, or the key that is varied
    factor: float  # multiplies the design's own value
    changes: Tree  # by dotted key
    count: float | None = None  # the new value of an integer key, shown in the variant's name

    @property
    def name(self) -> str:
        subject = self.subject.replace(".params.", ".")
        if self.count is not None:
            return f"{subject} = {self.count}"
        return f"{subject} × {self.factor:g}" if self.factor else f"without {subject}"

    def overrides(self, settings: Tree) -> list[str]:
        """What to type to give this change to a design with these settings."""
        words = []
        for key, value in self.changes.items():
            if value is not None:
                words.append(f"{key}={value:.10g}")
            elif any(is_under(setting, key) for setting in settings):
                words.append(f"{key}=null")
        return words

    @property
    def folder(self) -> str:
        return f"{self.subject}-x{self.factor:g}"


def switched_off(term: str) -> Tree:
    return {f"{TERMS}{term}.weight": 0, f"{TERMS}{term}.ramp": None}


def each_term_off(design: RewardConfig) -> list[Variant]:
    in_use = [name for name, term in design.terms.items() if term.weight or term.ramp]
    return [Variant(name, 0, switched_off(name)) for name in in_use]


def each_at_levels(
    design: RewardConfig, plan: Tree, keys: Sequence[str], levels: Sequence[float]
) -> list[Variant]:
    """Returns a variant for each key at each level.

    A key is a term's, such as position_penalty.weight, or any other numeric setting of `train`.
    """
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
        counts, tried = _takes_whole_numbers(plan, whole, usual), [usual]
        ramp_from = f"{whole.removesuffix('.weight')}.ramp.from"
        for level in sorted(levels):
            if (value := round(usual * level) if counts else usual * level) not in tried:
                tried.append(value)
                changes: Tree = {whole: value}
                if ramp_from in settings:
                    changes[ramp_from] = settings[ramp_from] * level
                factor = value / usual if counts else level
                variants.append(Variant(key, factor, changes, value if counts else None))
    return variants


def _takes_whole_numbers(plan: Tree, key: str, usual: float) -> bool:
    """Whether a setting takes only integers. Params stay as typed, so an int value there is no proof."""
    if is_under(key, "algo.params"):
        declared = inspect.signature(pkgutil.resolve_name(plan["algo"]["learner"])).parameters
        annotation = getattr(declared.get(key.removeprefix("algo.params.")), "annotation", "")
        return isinstance(usual, int) and bool(re.search(r"\bint\b", str(annotation)) or "n_critics" in key)
    return isinstance(usual, int) and ".params." not in key


def _default_param(design: RewardConfig, key: str) -> object:
    """Returns the default of a term function's parameter, or None if the key names no such parameter."""
    name, is_param, param = key.partition(".params.")
    if not is_param or name not in design.terms or not (function := design.terms[name].function):
        return None
    if (function, param) == ("boundary_proximity", "margin_ratio"):
        return design.boundary.margin_ratio
    declared = inspect.signature(find_function(function, terms)).parameters.get(param)
    return declared and declared.default

"""The changes to a design that might mend what the audit finds. Each returns the changed design."""

from dataclasses import replace
from typing import Any

from hoverpilot.task import RewardConfig, Term

# For each kind of error: the name of a term for it, and the functions that measure it, the plainest first.
POSITION = "position_penalty", ("horizontal_error_m", "error_ahead_m")
HEIGHT = "altitude_penalty", ("altitude_error_m", "altitude_near_target_m")
SPIN = "spin_penalty", ("spin_rad_s", "spin_near_target_rad_s", "unsteadiness_deg")
WIDEST_KERNEL = 3  # in metres or rad/s: a wider one is flat over the errors of a hover


def weighed(design: RewardConfig, term: str, weight: float) -> RewardConfig:
    ramp = design.terms[term].ramp if weight else None
    return _changed(design, term, weight=_typable(weight), ramp=ramp)


def with_margin(design: RewardConfig, term: str, ratio: float) -> RewardConfig:
    return _changed(design, term, params=design.terms[term].params | {"margin_ratio": _typable(ratio)})


def caring_more(design: RewardConfig, error: tuple[str, tuple[str, ...]], swing: float) -> RewardConfig:
    """Strengthens or adds a term for the error. `swing` is how much the whole reward varies."""
    name, functions = error
    for existing, term in design.terms.items():
        pulls = term.kind == ("bonus" if term.width else "penalty")
        if term.function in functions and term.weight and pulls:
            if term.width and term.width > WIDEST_KERNEL:
                return _changed(design, existing, width=1)
            return weighed(design, existing, 3 * term.weight)
    weight, off = _typable(swing / 4 or 1), design.terms.get(name)
    if off and (off.function, off.kind) == (functions[0], "penalty"):
        return weighed(design, name, weight)
    return _added(design, name, Term(weight, functions[0], cap=3))


def crash_costing_more(design: RewardConfig, more: float) -> RewardConfig:
    for name in design.of_kind("terminal"):
        return weighed(design, name, design.terms[name].weight - more)
    return _added(design, "terminal_penalty", Term(_typable(-more), kind="terminal"))


def _changed(design: RewardConfig, term: str, **parts: Any) -> RewardConfig:
    return replace(design, terms=design.terms | {term: replace(design.terms[term], **parts)})


def _added(design: RewardConfig, name: str, term: Term) -> RewardConfig:
    while name in design.terms:
        name = f"more_{name}"
    return replace(design, terms=design.terms | {name: term})


def _typable(value: float) -> float:
    """Rounded now, so that what is checked is what is printed."""
    return float(f"{value:.3g}") + 0.0

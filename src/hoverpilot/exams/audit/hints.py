"""Builds the command-line overrides that fix what the audit finds."""

from hoverpilot.task import RewardConfig

# For each kind of error: the name of a term for it, and the functions that measure it, the plainest first.
POSITION = "position_penalty", ("horizontal_error_m", "error_ahead_m")
HEIGHT = "altitude_penalty", ("altitude_error_m", "altitude_near_target_m")
SPIN = "spin_penalty", ("spin_rad_s", "spin_near_target_rad_s", "unsteadiness_deg")
WIDEST_KERNEL = 3  # in metres or rad/s: a wider one is flat over the errors of a hover


def weigh(term: str, weight: float) -> str:
    return f"reward.terms.{term}.weight={weight + 0.0:.3g}"


def care_more(design: RewardConfig, error: tuple[str, tuple[str, ...]], swing: float) -> str:
    """Returns an override that strengthens or adds a term for the error.

    `swing` is how much the whole reward varies.
    """
    name, functions = error
    for existing, term in design.terms.items():
        if term.function in functions and term.weight and term.kind != "potential":
            if term.width and term.width > WIDEST_KERNEL:
                return f"reward.terms.{existing}.width=1"
            return weigh(existing, 10 * term.weight)
    weight, off = swing / 4 or 1, design.terms.get(name)
    if off and (off.function, off.kind) == (functions[0], "penalty"):
        return weigh(name, weight)
    return _added(design, name, f"function:{functions[0]},weight:{weight:.2g},cap:3")


def crash_costs_more(design: RewardConfig, more: float) -> str:
    for name in design.of_kind("terminal"):
        return weigh(name, design.terms[name].weight - more)
    return _added(design, "terminal_penalty", f"kind:terminal,weight:{-more:.3g}")


def _added(design: RewardConfig, name: str, parts: str) -> str:
    while name in design.terms:
        name = f"more_{name}"
    return f"+reward.terms.{name}={{{parts}}}"

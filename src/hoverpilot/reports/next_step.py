"""The one thing that a verdict tells its reader to do next."""

from hoverpilot.common import run_folder, shell
from hoverpilot.plans import migrations
from hoverpilot.plans.training import MAX_RUNS
from hoverpilot.reports import axes
from hoverpilot.reports.comparison import Comparison
from hoverpilot.reports.phrases import code
from hoverpilot.reports.statistics import FIRST_SEEDS

FIRST_FLYING = 3000  # steps, for runs that have only learnt from recorded flights


def of(compared: Comparison, max_runs: int = MAX_RUNS) -> str:
    """More seeds only tell designs apart, so more steps come first while the best design flies badly."""
    best = compared.designs[0]
    if _needs_another_reward(compared):
        return f"No design passes its audit, so mend the reward first, as {code('hoverpilot audit')} advises."
    if _mostly_fails(compared):
        return f"Most episodes fail, so it needs more steps, and not more seeds: {_more_steps(compared)}."
    if _trails_every_pilot(compared):
        return f"To close that gap, train for longer before you change the reward: {_more_steps(compared)}."
    if axes.open_designs(compared):
        return f"More seeds would settle what is open{_more_seeds(compared, max_runs)}."
    if best.is_still_improving and not compared.has_one_policy:
        return f"{best.label} was still improving, so train for longer: {_more_steps(compared)}."
    return ""


def for_an_open_row(compared: Comparison) -> str:
    """What to try for an effect that is not settled. It agrees with the verdict's next step."""
    if _needs_another_reward(compared):
        return ""
    return "More steps" if _mostly_fails(compared) or _trails_every_pilot(compared) else "More seeds"


def _needs_another_reward(compared: Comparison) -> bool:
    return _mostly_fails(compared) and all(design.flaws for design in compared.designs)


def _mostly_fails(compared: Comparison) -> bool:
    return not any(design.passes_an_exam for design in compared.designs)


def _trails_every_pilot(compared: Comparison) -> bool:
    return min(compared.pilots_scores.values(), default=0) > compared.mean(compared.designs[0])


def _more_steps(compared: Comparison) -> str:
    steps = f"steps={4 * max(design.settings['steps'] for design in compared.designs) or FIRST_FLYING}"
    command = _resume_command(compared, steps)
    return code(command) if command else f"give {code(steps)}"


def _more_seeds(compared: Comparison, max_runs: int) -> str:
    twice = 2 * max(FIRST_SEEDS // 2, *(len(design.runs) for design in compared.designs))
    if _is_a_search(compared):
        return f": {code(_resume_command(compared, f'final_seeds={twice}'))}"
    if not _began_by(compared):
        return ""
    run = compared.designs[0].runs[0]
    if next(iter(compared.scorecard_exams), compared.ranked_by) not in run.final_exams:
        command = _resume_command(compared, f"seeds={twice}")
        return f": {code(command)}, and then the same {code('evaluate runs=')} again"
    runs = len({run.folder for design in compared.designs for run in design.runs})
    enough = max(max_runs, 2 * runs, 2 * FIRST_SEEDS * len(compared.designs))
    words = ["seeds=auto", f"max_runs={enough}"] if enough != MAX_RUNS else ["seeds=auto"]
    words += [f"{key}={value}" for key, value in vars(compared.asked).items() if value]
    return f": {code(_resume_command(compared, *words))}"


def _began_by(compared: Comparison) -> str:
    """The command that began this study, if it can add seeds to it."""
    began = {"ablate": run_folder.plan_file("ablate"), "train": run_folder.SWEEP}
    return next((command for command, file in began.items() if (compared.root / file).is_file()), "")


def _is_a_search(compared: Comparison) -> bool:
    return (compared.root / run_folder.plan_file("search")).is_file()


def _resume_command(compared: Comparison, *words: str) -> str:
    """The command that goes on with these runs, or "" if none does."""
    root = compared.root
    command = _began_by(compared) or ("search" if _is_a_search(compared) else "")
    if not (command or (root / run_folder.CHECKPOINT).is_file()):
        return ""
    words = (*words, f"resume={root}")
    if any(design.settings["code"] for design in compared.designs):
        kept = migrations.source_of(root)
        words += ("--config-dir", str(kept if kept.is_dir() else "DIR"))
    return shell.join("hoverpilot", command or "train", *words)

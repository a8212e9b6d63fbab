"""Trains a study's designs, and with seeds=auto gives more seeds to those that its verdict leaves open."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from hoverpilot.common import limits
from hoverpilot.errors import ConfigError
from hoverpilot.plans import estimate, keys
from hoverpilot.plans.training import TrainingPlan
from hoverpilot.reports import axes
from hoverpilot.reports.comparison import Comparison
from hoverpilot.reports.statistics import FIRST_SEEDS

P = TypeVar("P", bound=TrainingPlan)
GROWTH = 1 / 3  # each round adds this share to an unsettled design's seeds

Folder = Callable[[TrainingPlan, int], Path]  # gives the folder for a new seed of a plan's design


def numbered(out: Path, plans: Sequence[TrainingPlan]) -> Folder:
    """Gives each new run the lowest number that is free, as Hydra numbers the jobs of a sweep."""
    taken, every = {plan.out for plan in plans}, (out / str(number) for number in itertools.count())
    free: Iterator[Path] = (folder for folder in every if folder not in taken and not folder.exists())
    return lambda *_: next(free)


def with_seeds(plans: Sequence[P], seeds: Iterable[int], folder: Folder) -> list[P]:
    """These plans, and one more for each of `seeds` that a design lacks."""
    designs, seeds = _by_design(plans), dict.fromkeys(seeds)
    limits.require_jobs(len(designs) * len(seeds) or 1)
    lacking = [(runs[0], seed) for seed in seeds for runs in designs if all(seed != one.seed for one in runs)]
    return [*plans, *(_sibling(plan, seed, folder) for plan, seed in lacking)]


def first_round(asked: TrainingPlan, plans: Sequence[P], folder: Folder, at_once: int) -> list[P]:
    """Returns the plans with the seeds that seeds= asks for. With `auto`, it prints a time estimate."""
    count = FIRST_SEEDS if asked.seeds == "auto" else asked.seeds or 0
    plans = with_seeds(plans, range(asked.seed, asked.seed + count), folder)
    if asked.seeds == "auto":
        announce(asked, plans, at_once)
    return plans


def announce(asked: TrainingPlan, first: Sequence[TrainingPlan], at_once: int) -> None:
    if len(first) > asked.max_runs:
        raise ConfigError(
            f"max_runs={asked.max_runs} is under the {len(first)} runs that this study begins with."
        )
    most_s = sum(map(estimate.seconds, first)) / len(first) * asked.max_runs / at_once
    air_s = sum(map(estimate.air_s, first)) / len(first) * asked.max_runs
    print(
        f"It trains in rounds until all is settled, and stops at {asked.max_runs} runs. "
        f"That would take about {estimate.duration(most_s)}.{estimate.in_the_air(air_s)}"
    )


def until_settled(
    asked: TrainingPlan,
    plans: list[P],
    folder: Folder,
    train: Callable[[list[P]], None],
    compare: Callable[[list[P]], Comparison],
) -> list[P]:
    """Trains the plans, and with seeds=auto, further rounds of seeds. Returns the plan of every run."""
    train(plans)
    while asked.seeds == "auto" and len(plans) < asked.max_runs:
        open_runs = {run.folder.resolve() for one in axes.open_designs(compare(plans)) for run in one.runs}
        designs = [runs for runs in _by_design(plans) if open_runs & {run.out for run in runs}]
        if not designs:
            break
        print(f"Still open after {len(plans)} runs: {len(designs)} designs.")
        more = itertools.chain(*itertools.zip_longest(*map(_next_seeds, designs)))
        chosen = itertools.islice(filter(None, more), asked.max_runs - len(plans))
        plans = [*plans, *(_sibling(plan, seed, folder) for plan, seed in chosen)]
        train(plans)
    return plans


def _next_seeds(runs: Sequence[P]) -> list[tuple[P, int]]:
    first = 1 + max(run.seed for run in runs)
    return [(runs[0], first + number) for number in range(math.ceil(GROWTH * len(runs)))]


def _sibling(plan: P, seed: int, folder: Folder) -> P:
    return replace(plan, seed=seed, out=folder(plan, seed))


def _by_design(plans: Sequence[P]) -> list[list[P]]:
    designs = defaultdict(list)
    for plan in plans:
        designs[keys.spelling(keys.training(plan.to_tree(), plan.sources))].append(plan)
    return list(designs.values())

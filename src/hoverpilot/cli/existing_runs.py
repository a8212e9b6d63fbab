"""Jobs on runs that exist: more steps or seeds for a sweep, and a new exam for each of its runs."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser

from hoverpilot.cli import command as commands
from hoverpilot.cli import sweep
from hoverpilot.cli.launcher import Launcher
from hoverpilot.common import limits, run_folder
from hoverpilot.common.validation import Seed, Tree, is_under, parse
from hoverpilot.config import load_plan
from hoverpilot.config.checking import build_plan
from hoverpilot.config.compose import Composer
from hoverpilot.config.overrides import key_of, literal
from hoverpilot.config.yaml_files import explained, read_yaml
from hoverpilot.errors import ConfigError
from hoverpilot.study import identity, records

EVALUATIONS = "evaluations"


def resume_sweep(composer: Composer, out: Path, overrides: Sequence[str]) -> None:
    """Each job goes on from its own stored plan. The sweep's Hydra config names code, so it is not used."""
    if composer.command != "train":
        raise ConfigError(f"resume={out} is a sweep. Only `train` resumes a whole one: name one of its jobs.")
    command, out = commands.load(composer.command), out.resolve()
    began = read_yaml(out / run_folder.SWEEP)["hydra"]
    for_hydra = [one for one in overrides if is_under(key_of(one), "hydra")]
    if "hydra.launcher" not in map(key_of, for_hydra):
        if (name := began["runtime"]["choices"]["hydra/launcher"]) not in ("basic", "joblib"):
            raise ConfigError(f"This sweep ran on hydra/launcher={name}. Give that again, or another.")
        for_hydra.append(f"hydra/launcher={name}")
    changes = [one for one in overrides if not is_under(key_of(one), "hydra", "resume", "out", "seed")]
    changes = [one for one in changes if one not in began["overrides"]["task"]]  # if it was all typed again

    def stored_plan(folder: Path) -> Any:
        return build_plan(command.plan, composer, composer.compose([f"resume={literal(folder)}", *changes]))

    with command.claim(out, []):
        folders = [one for one in run_folder.containing(out, run_folder.CONFIG) if ".hydra" not in one.parts]
        stored = {folder: records.read_plan(folder) for folder in folders}
        plans = []
        for folder in folders:
            unfinished = not run_folder.finished(folder)
            plan = stored_plan(folder) if unfinished or changes else None
            if plan and (unfinished or plan.steps > stored[folder]["steps"]):
                plans.append(plan)
        free = (out / str(number) for number in itertools.count() if not (out / str(number)).exists())
        for folder, seeds in _missing_seeds(stored, _seeds(overrides)).items():
            sibling = replace(stored_plan(folder), resume=None, sources=_sources_kept(folder))
            plans += [replace(sibling, seed=seed, out=next(free)) for seed in seeds]
        if not plans:
            raise ConfigError(f"resume={out} has no unfinished job. Give a larger steps=, or more seed=.")
        launcher = Launcher.chosen_in(composer, for_hydra, out)
        sweep.check_together(plans, launcher)
        for plan in [plan for plan in plans if not plan.resume]:  # so that resume= finds them, too
            plan.save()
            plan.save_sources()
        print(f"{len(plans)} jobs, in {out}")
        with sweep.around(command, plans[0], out) as parent:
            jobs = [sweep.job_of(replace(plan, **parent)) for plan in plans]
            launcher.map(jobs, f"Each job is saved; continue with resume={out}")


def _seeds(overrides: Sequence[str]) -> list[int]:
    seeds = []
    with explained(()):
        for override in OverridesParser.create().parse_overrides(
            [one for one in overrides if key_of(one) == "seed"]
        ):
            lines = sweep.axis(override) if override.is_sweep_override() else [str(override.input_line)]
            seeds = [parse(Seed, line.partition("=")[2], "seed") for line in lines]
    return list(dict.fromkeys(seeds))


def _missing_seeds(stored: dict[Path, Tree], wanted: Sequence[int]) -> dict[Path, list[int]]:
    """For one run of each design, the seeds that the design lacks."""
    by_design = defaultdict(list)
    for folder, plan in stored.items() if wanted else ():
        by_design[identity.key_of(identity.design_of(folder, plan))].append(folder)
    missing = {
        folders[0]: [seed for seed in wanted if all(stored[folder]["seed"] != seed for folder in folders)]
        for folders in by_design.values()
    }
    if sum(map(len, missing.values())) + len(stored) > limits.JOBS:
        raise ConfigError(sweep.TOO_MANY)
    return {folder: seeds for folder, seeds in missing.items() if seeds}


def _sources_kept(folder: Path) -> dict[str, bytes]:
    source = folder / run_folder.SOURCE
    kept = [path for path in source.rglob("*") if path.suffix in (".py", ".yaml")]
    return {path.relative_to(source).as_posix(): path.read_bytes() for path in kept}


def evaluate_all(composer: Composer, runs: Path, overrides: Sequence[str]) -> None:
    """`evaluate runs=`: the same exam for every finished run in a folder, and then their ranking again."""
    command = commands.load("evaluate")
    folders = [one for one in run_folder.containing(runs, run_folder.CONFIG) if run_folder.finished(one)]
    if not folders:
        raise ConfigError(f"runs={runs} holds no finished training run.")
    if "policy" in map(key_of, overrides):
        raise ConfigError("policy= and runs= both choose what to examine. Leave one out.")
    for_compare = [one for one in overrides if key_of(one) in ("rank_by", "baseline", "margin")]
    overrides = [one for one in overrides if key_of(one) != "runs" and one not in for_compare]
    configs = [composer.compose([*overrides, f"policy={literal(folder)}"]) for folder in folders]
    plans: list[Any] = [build_plan(command.plan, composer, config) for config in configs]
    numbered = (runs / EVALUATIONS / f"{plans[0].flown_exam.name}-{number}" for number in itertools.count(1))
    out = plans[0].out if configs[0].out else next(folder for folder in numbered if not folder.exists())
    plans = [replace(plan, out=out / str(number)) for number, plan in enumerate(plans)]
    launcher = Launcher.chosen_in(composer, [*overrides, f"policy={literal(folders[0])}"], out)
    sweep.check_together(plans, launcher)
    with command.claim(out, [*command.plan.WRITES, "0"]):
        print(f"{len(plans)} jobs, in {out}")
        launcher.map([sweep.job_of(plan) for plan in plans])
        inside = out.resolve().is_relative_to(runs.resolve())
        report = runs if inside and (runs / run_folder.SWEEP).is_file() else out
        within = f"+within=[{literal(runs)},{literal(out)}]" if not inside else "+within=[]"
        words = [f"runs={runs}", f"out={report}", f"experiment={plans[0].experiment}", within, *for_compare]
        commands.load("compare").run(load_plan("compare", words))

"""Makes the plans of a pipeline's jobs, and the files by which DVC knows what has changed."""

import hashlib
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from hoverpilot import config
from hoverpilot.common import run_folder
from hoverpilot.common.files import write_yaml
from hoverpilot.common.validation import Tree, flatten, key_of, plain
from hoverpilot.config.compose import Composer
from hoverpilot.config.sources import PACKAGE
from hoverpilot.jobs.collect import Collect
from hoverpilot.jobs.examine import Evaluate
from hoverpilot.jobs.identify import Identify
from hoverpilot.jobs.train_plan import Train
from hoverpilot.plans import keys
from hoverpilot.plans.base import Flying, Plan, reason_unused
from hoverpilot.plans.study_list import Job
from hoverpilot.studies.stages import StageJob

_KINDS: dict[str, Any] = {"collect": Collect, "identify": Identify, "train": Train, "evaluate": Evaluate}
# These differ between two people's machines, or say again what other keys do.
_NOT_SETTINGS = ("overrides", "experiment", "aircraft_file", "package", "out", "resume")


class Planner:
    """Composes jobs from the conf/ of the working folder, which is the one that its user edits."""

    def __init__(self, out: Path) -> None:
        self._out = out
        self._composers: dict[str, Composer] = {}
        self._previews: dict[tuple[str, ...], Any] = {}

    def composer(self, command: str) -> Composer:
        if command not in self._composers:
            is_a_clone, conf = Path("conf/train.yaml").is_file(), Path("conf").resolve()
            if is_a_clone:
                self._composers[command] = Composer(command, main_dir=conf)
            else:
                self._composers[command] = Composer(command, "conf" if conf.is_dir() else None)
        return self._composers[command]

    def plan(self, job: StageJob) -> Any:
        """A job's plan. An edit to HoverPilot has it done again, unless it flies in RealFlight."""
        plan = config.load(
            _KINDS[job.command], self.composer(job.command), [*job.overrides, *job.from_earlier]
        )
        package = None if flies_in_realflight(plan) else self._package_digest
        return replace(plan, out=(self._out / job.folder).resolve(), package=package)

    def preview(self, job: StageJob) -> Any:
        """A job's plan before the earlier stages have run, with stand-ins for what they will make."""
        shape = job.overrides[:-1] if _is_a_designs(job) else job.overrides  # whose seeds share one preview
        if (key := (job.command, *shape, *map(key_of, job.from_earlier))) not in self._previews:
            self._previews[key] = self._with_stand_ins(job)
        return self._previews[key]

    def _with_stand_ins(self, job: StageJob) -> Any:
        names = [key_of(one) for one in job.from_earlier]
        if "flights" in names:  # it is checked as a run that flies for itself
            plan = self.plan(replace(job, from_earlier=()))
            steps = plan.steps if "steps" in plan.typed else 0
            plan = replace(plan, flights=self._out / "collect", steps=steps)
            plan.require_that_it_can_use_flights(in_twin=False)
            return plan
        with tempfile.TemporaryDirectory() as aside:
            stand_ins = {"policy": "pid", "aircraft_file": Path(aside, run_folder.AIRCRAFT)}
            write_yaml(Path(aside, run_folder.AIRCRAFT), self._any_fit)
            return self.plan(replace(job, from_earlier=tuple(f"{name}={stand_ins[name]}" for name in names)))

    def listed(self, job: StageJob) -> Job:
        """A job as the study's list has it, without the settings that an earlier stage will give it."""
        plan = self.preview(job)
        tree = keys.without(plan.to_tree(), [*_NOT_SETTINGS, *_stood_in_for(job)])
        tree["overrides"] = [*job.overrides, *job.from_earlier]
        if _is_a_designs(job):
            tree["seed"] = int(job.overrides[-1].removeprefix("seed="))
        command = (
            "collect" if job.folder == "collect" else job.command
        )  # so that a learner there is not ranked
        return Job(command, tree, keys.code(plan.sources))

    def description(self, jobs: Sequence[StageJob]) -> Tree:
        """All that decides a stage's result, but for the earlier stages.

        DVC reruns a stage when this changes. It cannot itself list the files that a config names, nor watch
        an installed package.
        """
        plans = {id(plan): plan for plan in map(self.preview, jobs)}.values()
        configs = [
            keys.without(one.to_tree(), _NOT_SETTINGS) | {"code": keys.code(one.sources)} for one in plans
        ]
        return {"jobs": [plain(job) for job in jobs], "configs": configs, "hoverpilot": self._package_digest}

    def parameters(self, job: StageJob) -> Tree:
        """The settings that take effect in a job, by dotted key, for `dvc params diff` and `dvc exp show`."""
        plan, tree = self.preview(job), self.listed(job).plan
        if observation := tree.get("env", {}).get("observation"):
            observation["features"] = {one.pop("function"): one for one in observation["features"]}
        unused = plan.unused() | {"overrides": "the settings say the same"}
        if _is_a_designs(job):
            unused["seed"] = "the design has several"
        return {key: value for key, value in flatten(tree).items() if reason_unused(key, unused) is None}

    @cached_property
    def _any_fit(self) -> Tree:
        return plain(config.load_task().aircraft) | {"uncertainty": {"hover_throttle": 0.01}}

    @cached_property
    def _package_digest(self) -> str:
        files = [path for kind in ("py", "j2", "safetensors") for path in PACKAGE.rglob(f"*.{kind}")]
        return hashlib.sha256(b"".join(sorted(path.read_bytes() for path in files))).hexdigest()


def flies_in_realflight(plan: Plan) -> bool:
    return isinstance(plan, Flying) and plan.simulator.name == "realflight"


def _is_a_designs(job: StageJob) -> bool:
    return job.folder.startswith("train/")


def _stood_in_for(job: StageJob) -> list[str]:
    """The keys of a preview that come from a stand-in."""
    given = {key_of(one) for one in job.from_earlier}
    if "policy" in given:
        return ["policy", "aircraft", "env.observation", "pid"]
    return ["aircraft"] if "aircraft_file" in given else []

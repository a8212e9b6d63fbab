"""A study's list, plans.json: every job, its folder, and how the study ranks.

The list and the jobs' folders are the only record of a study. The report, `Study`, DVC's files and MLflow
are all made from them.
"""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from hoverpilot.common import run_folder
from hoverpilot.common.files import read_json, write_json
from hoverpilot.common.validation import Positive, Tree, parse
from hoverpilot.errors import ConfigError, FormatError, require_version
from hoverpilot.plans import keys, migrations, records
from hoverpilot.plans.base import Plan

FORMAT_VERSION = 2
MARGIN = 3.0  # points


@dataclass(frozen=True)
class Ranking:
    """conf/compare.yaml explains each key. None leaves the choice open."""

    rank_by: str | None = None
    baseline: str | None = None
    margin: Positive | None = None

    def over(self, other: "Ranking") -> "Ranking":
        """This ranking, with the other's choices wherever it has none."""
        return replace(other, **{key: value for key, value in asdict(self).items() if value})


@dataclass(frozen=True)
class Job:
    command: str
    plan: Tree
    code: str | None = None  # a digest of the user's Python

    @classmethod
    def of(cls, plan: Plan) -> "Job":
        return cls(plan.command, plan.to_tree(), keys.code(plan.sources))

    @property
    def design(self) -> Tree:
        """The training key of a job that trains."""
        return keys.training(self.plan, {}) | {"code": self.code}


@dataclass(frozen=True)
class StudyList:
    folder: Path
    jobs: dict[Path, Job] = field(default_factory=dict)  # by their folders
    ranking: Ranking = Ranking()
    # Folders whose results are no part of the study, but for those of `jobs`.
    left_out: tuple[Path, ...] = ()

    def trainings(self) -> dict[Path, Tree]:
        return {folder: job.plan for folder, job in self.jobs.items() if job.command == "train"}

    def finished_runs(self) -> list[Path]:
        if found := [folder for folder in self.trainings() if run_folder.finished(folder)]:
            return found
        raise ConfigError(f"runs={self.folder} holds no finished training run.")

    def save(self) -> None:
        def name(folder: Path) -> str:
            return folder.relative_to(self.folder).as_posix()

        stored = {
            "format_version": FORMAT_VERSION,
            "ranking": asdict(self.ranking),
            "left_out": sorted(map(name, self.left_out)),
            "jobs": {name(folder): vars(job) for folder, job in self.jobs.items()},
        }
        write_json(self.folder / run_folder.PLANS, stored)


def save(folder: Path, plans: Sequence[Plan]) -> None:
    """Makes these plans the study's jobs. The results of any job that it had before are left out."""
    before = stored_in(folder)
    jobs = {plan.out: Job.of(plan) for plan in plans}
    left_out = tuple({*before.left_out, *before.jobs} - jobs.keys())
    replace(before, jobs=jobs, left_out=left_out).save()


def set_ranking(folder: Path, ranking: Ranking) -> None:
    before = stored_in(folder)
    replace(before, ranking=ranking.over(before.ranking)).save()


def _code_of(run: Path, plan: Tree) -> str | None:
    return keys.code(records.kept_code(run, plan))


def stored_in(folder: Path) -> StudyList:
    """The list as the folder's own plans.json has it. It is empty if there is none."""
    file = folder / run_folder.PLANS
    try:
        stored = migrations.current_list(read_json(file) if file.is_file() else {}, folder, _code_of)
        require_version(stored["format_version"], FORMAT_VERSION, file)
        jobs = {folder / name: Job(**job) for name, job in stored["jobs"].items()}
        left_out = tuple(folder / name for name in stored["left_out"])
        ranking = parse(Ranking, stored["ranking"], file)
    except (KeyError, TypeError, AttributeError) as error:
        raise FormatError(f"{file} is damaged: {error!r}") from None
    if outside := [one for one in jobs if not one.resolve().is_relative_to(folder.resolve())]:
        raise FormatError(f"{file} lists {outside[0]}, which is outside its folder.")
    return StudyList(folder, jobs, ranking, left_out)


def read(folder: Path) -> StudyList:
    """The folder's list, joined by any study, run or evaluation that the user has put in the folder."""
    own = stored_in(folder)
    jobs, left_out = dict(own.jobs), list(own.left_out)

    def others(name: str) -> Iterable[Path]:
        for found in run_folder.containing(folder, name):
            if found not in jobs and not any(found.is_relative_to(one) for one in left_out):
                yield found

    for inner in map(stored_in, filter(lambda one: one != folder, others(run_folder.PLANS))):
        jobs |= inner.jobs
        left_out += inner.left_out
    for run in others(run_folder.CURVES):
        if (run / run_folder.CONFIG).is_file():  # which a teacher's folder lacks
            plan = records.read_plan(run)
            jobs[run] = Job("train", plan, _code_of(run, plan))
    for evaluation in others(run_folder.EXAM):
        jobs[evaluation] = Job("evaluate", records.evaluation_plan(evaluation))
    return replace(own, jobs=jobs)

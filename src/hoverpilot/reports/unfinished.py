"""Says which of a study's jobs have failed or are waiting, so that no ranking hides them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hoverpilot.plans import keys
from hoverpilot.reports import names
from hoverpilot.reports.runs import Found, Unfinished

MOST_NAMED = 3


@dataclass(frozen=True)
class Shortfall:
    """The runs that one design lacks."""

    design: str
    finished: int
    failed: tuple[Unfinished, ...]
    waiting: tuple[Unfinished, ...]

    @property
    def sentence(self) -> str:
        total = self.finished + len(self.failed) + len(self.waiting)
        happened = " and ".join(_what_happened(self.failed, self.waiting))
        scores = f"Its scores are of the other {self.finished}." if self.finished else "It has no score."
        return f"Of the {total} {'run' if total == 1 else 'runs'} of {self.design}, {happened}. {scores}"


def shortfalls(found: Found, design_of: dict[Path, str]) -> list[Shortfall]:
    """One for each design that lacks a run. `design_of` has the name of each finished run's design."""
    lacking = defaultdict(list)
    for one in found.unfinished:
        if one.job.command == "train":
            lacking[keys.spelling(one.job.design)].append(one)
    if not lacking:
        return []
    listed, finished = {}, defaultdict(list)
    for folder, job in found.jobs.items():
        if job.command == "train":
            listed[key := keys.spelling(job.design)] = job
            if folder in design_of:
                finished[key].append(design_of[folder])
    typed = names.as_typed([job.design for job in listed.values()], [job.plan for job in listed.values()])
    listed_names = dict(zip(listed, names.names(typed), strict=True))
    return [
        Shortfall(
            next(iter(finished[key]), listed_names[key]),
            len(finished[key]),
            tuple(one for one in runs if one.failure),
            tuple(one for one in runs if not one.failure),
        )
        for key, runs in lacking.items()
    ]


def of_other_jobs(found: Found) -> list[str]:
    """A sentence on the unfinished jobs that do not train, if there are any."""
    jobs = [one for one in found.unfinished if one.job.command != "train"]
    failed, waiting = [one for one in jobs if one.failure], [one for one in jobs if not one.failure]
    return (
        [f"Of the jobs that do not train, {' and '.join(_what_happened(failed, waiting))}."] if jobs else []
    )


def _what_happened(failed: Sequence[Unfinished], waiting: Sequence[Unfinished]) -> list[str]:
    parts = []
    if failed:
        ((commonest, _),) = Counter(one.failure for one in failed).most_common(1)
        parts.append(f"{_folders(failed)} failed ({commonest})")
    if waiting:
        parts.append(f"{_folders(waiting)} did not finish")
    return parts


def _folders(jobs: Sequence[Unfinished]) -> str:
    if len(jobs) > MOST_NAMED:
        return f"{len(jobs)}"
    which = "the one in folder" if len(jobs) == 1 else "those in folders"
    return f"{which} {names.listed([one.name for one in jobs])}"

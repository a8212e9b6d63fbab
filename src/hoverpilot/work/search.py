"""A search: trials, then finals on fresh seeds, then a design and a report."""

import contextlib
import functools
import shutil
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from hoverpilot.common import modules, run_folder
from hoverpilot.common.files import write_atomic
from hoverpilot.config.plans import Search, Train
from hoverpilot.errors import HoverPilotError
from hoverpilot.study import records
from hoverpilot.study.report import comparison, verdict
from hoverpilot.study.search import findings, space
from hoverpilot.study.search.journal import Journal, Trial
from hoverpilot.task import RewardConfig
from hoverpilot.work import trials
from hoverpilot.work.compare import Ranking, grouped, publish
from hoverpilot.work.train import rehearse, train

FINALS, FOUND = "finals", "reward/found.yaml"
POLL_S = 1.0


class Launcher(Protocol):
    @property
    def width(self) -> int: ...

    def map(self, work: Callable[[int], None], count: int) -> None: ...


@dataclass(frozen=True)
class Progress:
    trials: Sequence[Trial]
    finals_done: int
    finals: int


@dataclass(frozen=True)
class Found:
    design: RewardConfig
    text: str
    conclusion: str
    ranking: Ranking


def search(plan: Search, launcher: Launcher, tell: Callable[[Progress], None] = lambda _: None) -> Found:
    """`tell` is called every second, from another thread."""
    rehearse(plan)
    plan.save()
    run_folder.unfinish(plan.out)
    book, finals = Journal(plan.out, plan.search.dimensions(plan.reward)), list[Train]()

    def look() -> None:
        tell(Progress(book.trials(), sum(run_folder.finished(one.out) for one in finals), len(finals)))

    with grouped(plan.experiment, plan.out, "search") as mlflow:
        mlflow.log_config(plan.stored())
        plan = replace(plan, parent_run=mlflow.id)
        book.begin(plan.reward)
        with _every_second(look):
            launcher.map(
                functools.partial(trials.work, plan), min(plan.workers or launcher.width, plan.trials)
            )
            finals += _finals(plan, book)
            if waiting := [one for one in finals if not run_folder.finished(one.out)]:
                launcher.map(functools.partial(_retrain, waiting), len(waiting))
        compared = comparison.load(plan.out, [one.out for one in finals], plan.rank_by, baseline=plan.design)
        design = next(one.reward for one in finals if one.name == compared.designs[0].name)
        conclusion = _conclusion(compared)
        text = findings.design_file(design, [f"Found by `hoverpilot search`. {conclusion}"])
        write_atomic(plan.out / FOUND, text)
        modules.copy(records.functions(plan.stored()), plan.out)
        mlflow.log_files([plan.out / FOUND])

        dimensions = plan.search.dimensions(plan.reward)
        weights = findings.weights_table(dimensions, plan.reward, design, book.best(), book.importances())
        scatter = findings.scatter(dimensions, plan.reward, book.trials(), [row["key"] for row in weights])
        parts = {"start": plan.design, "conclusion": conclusion, "design": text, "trials": book.trials()}
        ranking = publish(
            compared,
            plan.out,
            mlflow,
            template="search/search.html.j2",
            weights=weights,
            scatter=scatter,
            **parts,
        )
    return Found(design, text, conclusion, ranking)


def _finals(plan: Search, book: Journal) -> list[Train]:
    """A trial's one seed flatters the best of many, so they are all trained again."""
    if not book.best():
        raise HoverPilotError(
            "No trial finished: the audit rejected them, or their training diverged. `hoverpilot audit` says "
            "what is wrong with the start. Mend that, or widen the space, as with search.factor=100."
        )
    designs = {plan.design: plan.reward}
    for trial in book.best():
        design = space.changed(plan.reward, trial.values)
        if len(designs) <= plan.finalists and trial.number > 0 and design not in designs.values():
            designs[f"trial{trial.number}"] = design
    return [
        plan.stage(
            Train,
            out=plan.out / FINALS / ("start" if design is plan.reward else name) / str(number),
            reward=design,
            name=name,
            seed=trials.seed_of(plan, trials.FINAL_SEEDS, number),
            draws="final",
            resume=None,
        )
        for number in range(plan.final_seeds)
        for name, design in designs.items()
    ]


def _retrain(plans: Sequence[Train], number: int) -> None:
    shutil.rmtree(plans[number].out, ignore_errors=True)  # one that was cut short begins again
    train(plans[number], draw_pictures=False)


def _conclusion(compared: comparison.Comparison) -> str:
    best, start, where = compared.designs[0], compared.baseline, verdict.title(compared.ranked_by)
    assert start is not None
    if best is start:
        return (
            f"No design that it tried is better than {start.name} on {where}, so the weights are unchanged."
        )
    if (duel := compared.duels[best, start]).decided and duel.probability > 0.5:
        return f"{best.name} is better than {start.name} on {where}, on fresh seeds."
    return (
        f"None is shown to be better than {start.name} on {where}. {best.name} leads, but perhaps by chance."
    )


@contextlib.contextmanager
def _every_second(look: Callable[[], None]) -> Iterator[None]:
    over = threading.Event()

    def keep_looking() -> None:
        while not over.wait(POLL_S):
            look()

    (thread := threading.Thread(target=keep_looking, daemon=True)).start()
    try:
        yield
    finally:
        over.set()
        thread.join()
    look()

"""Says in plain words which design wins, where, by what means, at what price, and how sure that is."""

from collections import Counter
from collections.abc import Mapping, Sequence

from hoverpilot.common import run_folder, shell
from hoverpilot.exams.scores import SCORECARD, show
from hoverpilot.plans import keys, migrations
from hoverpilot.plans.training import MAX_RUNS
from hoverpilot.reports import axes, losses, statistics
from hoverpilot.reports.comparison import Comparison, Design
from hoverpilot.reports.names import listed
from hoverpilot.reports.reasons import Reason
from hoverpilot.reports.statistics import FIRST_SEEDS, MIN_SEEDS, Effect

MOST_LINES = 6
FIRST_FLYING = 3000  # steps, for runs that have only learnt from recorded flights
WIDEST = 40  # points; an open interval that is wider tells nobody anything
STILL_IMPROVING = 2.0  # points, over the last quarter of training


def title(where: str | None) -> str:
    if where is None:
        return "each run's own exam"
    simulator, *aircraft, exam = where.split("/")
    if exam == SCORECARD:
        return "the scorecard" if simulator == "twin" else f"the exams in {_simulator(simulator)}"
    return f"{exam} in {_simulator(simulator)}" + "".join(f", on {one}" for one in aircraft)


def _simulator(name: str) -> str:
    return "RealFlight" if name == "realflight" else f"the {name}"


def headline(compared: Comparison) -> str:
    """The verdict in a sentence or two: what is settled, and then any runs that it has no score for."""
    lacking = sum(len(one.failed) + len(one.waiting) for one in compared.shortfalls)
    but = f" That leaves out {lacking} {'run' if lacking == 1 else 'runs'} with no score." if lacking else ""
    return _standing(compared) + but


def _standing(compared: Comparison) -> str:
    first, where, reference = compared.designs[0], title(compared.ranked_by), compared.reference
    by_reading: dict[str, list[str]] = {"better": [], "worse": [], "same": [], "unknown": []}
    for design, effect in compared.effects.items():
        by_reading[effect.reading].append(design.label)
    better, worse, same, unknown = by_reading.values()
    if not compared.effects:
        return f"{first.label} scores {_score(compared, first)} on {where}."
    if not compared.is_fair:
        return "These designs did not have the same task, so their scores name no winner."
    if not compared.has_learnt:
        return "No design has learnt to hover, so these runs cannot tell them apart."
    if compared.baseline:
        if better:
            return f"{_some(better)} beat{'s' * (len(better) == 1)} {reference.label} on {where}."
        return f"No design {'is shown to beat' if unknown else 'beats'} {reference.label} on {where}."
    if not (same or unknown):
        return f"{first.label} wins on {where}."
    if not (same or worse):
        return f"{first.label} leads on {where}, but these seeds cannot tell it from {_some(unknown)}."
    settled = f"{first.label} beats {_some(worse)} on {where}."
    if same:
        level = _some([first.label, *same])
        settled = f"{level} score the same on {where}, within {compared.margin:g} points."
    return f"{settled} These seeds cannot tell {first.label} from {_some(unknown)}." if unknown else settled


def _some(labels: Sequence[str]) -> str:
    return listed(labels if len(labels) <= 3 else [*labels[:2], f"{len(labels) - 2} more"])


def findings(compared: Comparison, reasons: Mapping[Design, Reason] = {}) -> list[str]:
    """The verdict's paragraphs: what each axis of a grid does, each design, and then what to do next."""
    reference = compared.reference
    effects = sorted(compared.effects.items(), key=lambda pair: pair[1].reading == "unknown")
    first = [f"{reference.label} scores {_score(compared, reference)}.", *reliability(compared, reference)]
    lines = [*_of_axes(compared), " ".join([*first, *_flaws(reference)])]
    lines += [_against_reference(compared, design, reasons.get(design)) for design, _ in effects[:MOST_LINES]]
    if rest := Counter(effect.reading for _, effect in effects[MOST_LINES:]):
        counts = listed([f"{count} {reading}" for reading, count in rest.items()])
        lines.append(f"The other {rest.total()} designs are in the tables: {counts}.")
    return lines + advice(compared)


def _of_axes(compared: Comparison) -> list[str]:
    lines = []
    for ranking in axes.overall(compared) if compared.has_learnt else ():
        others = listed([axis for axis in compared.axes if axis != ranking.axis])
        shown = list(ranking.effects.items())[:MOST_LINES]
        each = [f"{value} {_finding(compared, effect, ranking.best)}" for value, effect in shown]
        lines.append(f"Of {ranking.axis}, on average over {others}: {'; '.join(each)}.")
    if lines and (rankings := list(axes.within_each(compared))):
        lines.append(_whether_the_best_holds(rankings))
    return lines


def _whether_the_best_holds(rankings: Sequence[axes.Ranking]) -> str:
    axis, each = rankings[0].axis, []
    for ranking in rankings:
        level, unknown = listed([ranking.best, *ranking.reading("same")]), ranking.reading("unknown")
        each.append(f"with {ranking.among}, {level}{f' or perhaps {listed(unknown)}' if unknown else ''}")
    possible = set.intersection(*({one.best, *one.reading("same", "unknown")} for one in rankings))
    answer = f"These seeds cannot say whether the best {axis} is the same throughout"
    if not possible:
        answer = f"The best {axis} is not the same throughout"
    elif not any(one.reading("unknown") for one in rankings):
        answer = f"The best {axis} is the same throughout"
    return f"{answer}: {'; '.join(each)}."


def reliability(compared: Comparison, design: Design) -> list[str]:
    """Says how many of a design's seeds failed, and how large a share of all seeds might."""
    scores = design.seeds(compared.ranked_by, compared.metric)
    if len(scores) < MIN_SEEDS or not design.has_learnt:
        return []
    scores += [0.0] * compared.failed_runs(design)
    failed, most = statistics.failed(scores), statistics.failure_rate_at_most(scores)
    return [f"{failed or 'None'} of its {len(scores)} seeds failed, and up to {most:.0%} of all seeds might."]


def resume_command(compared: Comparison, *words: str) -> str | None:
    """The command that goes on with these runs, if one began them."""
    root = compared.root
    began = {"ablate": "ablate.yaml", "search": "plan.yaml", "train": run_folder.SWEEP}
    commands = [command for command, file in began.items() if (root / file).is_file()]
    if not commands and not (root / run_folder.CHECKPOINT).is_file():
        return None
    words = (*words, f"resume={root}")
    if any(design.settings["code"] for design in compared.designs):
        kept = migrations.source_of(root)
        words += ("--config-dir", str(kept if kept.is_dir() else "DIR"))
    return shell.join("hoverpilot", next(iter(commands), "train"), *words)


def advice(compared: Comparison) -> list[str]:
    if not compared.has_learnt:
        return [needs_steps(compared)]
    lines = []
    if axes.open_designs(compared):
        lines.append(f"More seeds would settle what is open{_how_to_add_seeds(compared)}.")
    return lines + still_improving(compared)


def _how_to_add_seeds(compared: Comparison) -> str:
    if not (compared.root / run_folder.SWEEP).is_file():
        return ""
    run = compared.designs[0].runs[0]
    if next(iter(compared.scorecard_exams), compared.ranked_by) in keys.final_exams(run.config):
        return f": `{more_seeds(compared)}`"
    seeds = 2 * max(FIRST_SEEDS // 2, *(len(design.runs) for design in compared.designs))
    return f": `{resume_command(compared, f'seeds={seeds}')}`, and then the same `evaluate runs=` again"


def more_seeds(compared: Comparison, max_runs: int = MAX_RUNS) -> str | None:
    runs = len({run.folder for design in compared.designs for run in design.runs})
    enough = max(max_runs, 2 * runs, 2 * FIRST_SEEDS * len(compared.designs))
    words = ["seeds=auto", f"max_runs={enough}"] if enough != MAX_RUNS else ["seeds=auto"]
    words += [f"{key}={value}" for key, value in vars(compared.asked).items() if value]
    return resume_command(compared, *words)


def needs_steps(compared: Comparison) -> str:
    return f"No run passes an episode, so it needs more steps, and not more seeds. {_train_on(compared)}"


def _train_on(compared: Comparison) -> str:
    steps = 4 * max(design.settings["steps"] for design in compared.designs) or FIRST_FLYING
    command = resume_command(compared, f"steps={steps}")
    return (
        f"`{command}` trains for longer." if command else f"Train with steps={steps} to see where they end."
    )


def still_improving(compared: Comparison) -> list[str]:
    improving = [design.label for design in compared.designs if (design.late_gain or 0) > STILL_IMPROVING]
    if not improving:
        return []
    who = listed(improving) if len(improving) <= 3 else f"{len(improving)} of the designs"
    return [
        f"{who} {'was' if len(improving) == 1 else 'were'} still improving, by over {STILL_IMPROVING:g} "
        f"points in the last quarter of training, so the ranking may change with more steps. "
        + _train_on(compared)
    ]


def interval(compared: Comparison, effect: Effect) -> str:
    """An effect's interval in words, in points of the score that ranks."""
    if effect.low is None or effect.high is None:
        return f"an interval needs {MIN_SEEDS} seeds of each"
    low, high = (points(compared, value) for value in (effect.low, effect.high))
    if not is_useful(compared, effect):
        return "its seeds are too far apart for a useful interval"
    return f"{effect.confidence:.0%} interval {low:+.1f} to {high:+.1f}"


def is_useful(compared: Comparison, effect: Effect) -> bool:
    """Whether an effect's interval is narrow enough to be worth showing."""
    return effect.reading != "unknown" or points(compared, (effect.high or 0) - (effect.low or 0)) <= WIDEST


def points(compared: Comparison, value: float) -> float:
    return value if compared.metric == "score" else 100 * value


def _score(compared: Comparison, design: Design) -> str:
    return show(compared.metric, design.means(compared.ranked_by)[compared.metric])


def _finding(compared: Comparison, effect: Effect, reference: str) -> str:
    size = abs(points(compared, effect.effect))
    finding = {
        "better": f"scores {size:.1f} points more than {reference}",
        "worse": f"scores {size:.1f} points less than {reference}",
        "same": f"scores the same as {reference} within {compared.margin:g} points",
        "unknown": f"cannot yet be told from {reference}",
    }[effect.reading]
    return f"{finding} ({interval(compared, effect)})"


def _against_reference(compared: Comparison, design: Design, reason: Reason | None) -> str:
    effect = compared.effects[design]
    finding = _finding(compared, effect, compared.reference.label)
    sentences = [f"{design.label}, at {_score(compared, design)}, {finding}."]
    if effect.reading == "better" or statistics.failed(design.seeds(compared.ranked_by, compared.metric)):
        sentences += reliability(compared, design)
    if effect.reading in ("better", "worse"):  # otherwise, any of these could be chance
        sentences += _price(compared, design, effect)
        if compared.is_fair and compared.ranked_by:
            sentences.append(losses.where_and_how(compared, design))
    if reason and reason.unscored:
        sentences.append(f"The flights were not scored: {reason.unscored}.")
    if reason and reason.sentence:
        sentences.append(reason.sentence)
    is_explained = reason and reason.sentence and reason.loser is design
    return " ".join(sentences if is_explained else [*sentences, *_flaws(design)])


def _price(compared: Comparison, design: Design, effect: Effect) -> list[str]:
    movement = compared.effect(design, compared.ranked_by, "stick_movement")
    if not movement or {movement.reading, effect.reading} != {"better", "worse"}:
        return []
    share = abs(movement.effect) / (compared.reference.means(compared.ranked_by)["stick_movement"] or 1)
    if effect.reading == "better":
        return [f"The price is {share:.0%} more stick movement."]
    return [f"In return it moves the sticks {share:.0%} less."]


def _flaws(design: Design) -> list[str]:
    return [f"{design.label} fails its audit: {flaw['message']}" for flaw in design.flaws[:1]]

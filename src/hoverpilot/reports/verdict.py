"""A study's verdict: at most five sentences, and then a table with a row for each design."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hoverpilot.common import shell
from hoverpilot.exams.scores import show
from hoverpilot.reports import axes, losses, next_step, phrases, statistics
from hoverpilot.reports.comparison import Comparison
from hoverpilot.reports.design import Design
from hoverpilot.reports.names import listed
from hoverpilot.reports.reasons import Reason
from hoverpilot.reports.statistics import MIN_SEEDS, Effect

LONGER_WAIT_S = 0.3  # at a reset; a smaller difference is not worth a word


class Row(NamedTuple):
    name: str
    effect: str
    reading: str
    why: str = ""
    to_try: str = ""


@dataclass(frozen=True)
class Verdict:
    sentences: Sequence[str]  # the first is the headline
    header: Row
    rows: Sequence[Row]
    notes: Sequence[str]


def of(compared: Comparison, reasons: Mapping[Design, Reason] = {}, headline: str = "") -> Verdict:
    sentences = [
        headline or standing(compared),
        against_pilots(compared),
        failures(compared),
        _whether_the_best_holds(list(axes.within_each(compared))) if compared.has_learnt else "",
        next_step.of(compared),
    ]
    reference = compared.reference
    rows = [Row(reference.label, "", "reference", *_said(_about(compared, reference)))]
    rows += [_row(compared, design, reasons.get(design)) for design in compared.effects]
    header = Row("Design", "Effect (95% interval)", "Reading", "Why", "What to try")
    return Verdict([*filter(None, sentences)], header, [*rows, *_rows_of_axes(compared)], compared.notes)


def standing(compared: Comparison) -> str:
    """Who wins and how surely, in one sentence."""
    lacking = sum(len(one.failed) + len(one.waiting) for one in compared.shortfalls)
    but = f", leaving out {lacking} {'run' if lacking == 1 else 'runs'} with no score" if lacking else ""
    return f"{_standing(compared)}{but}."


def _standing(compared: Comparison) -> str:
    first, where, reference = compared.designs[0], phrases.title(compared.ranked_by), compared.reference
    by_reading: dict[str, list[str]] = {"better": [], "worse": [], "same": [], "unknown": []}
    for design, effect in compared.effects.items():
        by_reading[effect.reading].append(design.label)
    better, worse, same, unknown = by_reading.values()
    if not compared.effects:
        return f"{first.label} scores {show(compared.metric, compared.mean(first))} on {where}"
    if not compared.is_fair:
        return "These designs did not have the same task, so their scores name no winner"
    if compared.has_one_policy:
        return "These designs trained the very same policies, so the settings that differ changed nothing"
    if not compared.has_learnt:
        return "No design has learnt to hover, so these runs cannot tell them apart"
    if compared.baseline:
        if better:
            return f"{some(better)} beat{'s' * (len(better) == 1)} {reference.label} on {where}"
        return f"No design {'is shown to beat' if unknown else 'beats'} {reference.label} on {where}"
    if not (same or unknown):
        return f"{first.label} wins on {where}"
    if not (same or worse):
        return f"{first.label} leads on {where}, but these seeds cannot tell it from {some(unknown)}"
    settled = f"{first.label} beats {some(worse)} on {where}"
    if same:
        settled = f"{some([first.label, *same])} score the same on {where}, within {compared.margin:g} points"
    return (
        f"{settled}, but these seeds cannot tell {first.label} from {some(unknown)}" if unknown else settled
    )


def some(labels: Sequence[str]) -> str:
    return listed(labels if len(labels) <= 3 else [*labels[:2], f"{len(labels) - 2} more"])


def against_pilots(compared: Comparison) -> str:
    best, each = compared.designs[0], []
    seeds = best.seeds(compared.ranked_by, compared.metric)
    for pilot, score in list(compared.pilots_scores.items())[:3]:
        lead = phrases.points(compared, compared.mean(best) - score)
        ahead = f"{sum(one > score for one in seeds)} of its {len(seeds)} seeds ahead"
        each.append(f"{abs(lead):.1f} points {'above' if lead > 0 else 'under'} {pilot} ({ahead})")
    return f"{best.label} scores {listed(each)}." if each else ""


def failures(compared: Comparison, design: Design | None = None) -> str:
    """What the seeds of the best design, or of this one, say about how often it fails to learn."""
    design = design or compared.designs[0]
    scores = _scores_with_failures(compared, design)
    if len(scores) < MIN_SEEDS or not design.passes_an_exam:
        return ""
    failed, most = statistics.failed(scores), statistics.failure_rate_at_most(scores)
    return (
        f"The intervals are for seeds that learn: {failed or 'none'} of the {len(scores)} seeds of "
        f"{design.label} failed, and its true failure rate may be up to {most:.0%}."
    )


def _scores_with_failures(compared: Comparison, design: Design) -> list[float]:
    return design.seeds(compared.ranked_by, compared.metric) + [0.0] * compared.failed_runs(design)


def _whether_the_best_holds(rankings: Sequence[axes.Ranking]) -> str:
    if not rankings:
        return ""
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


def _rows_of_axes(compared: Comparison) -> Iterator[Row]:
    for ranking in axes.overall(compared) if compared.has_learnt else ():
        others = listed([axis for axis in compared.axes if axis != ranking.axis])
        for value, effect in ranking.effects.items():
            why = f"This is against {ranking.axis}={ranking.best}, on average over {others}."
            yield Row(f"{ranking.axis}={value}", phrases.effect(compared, effect), effect.reading, why)


def _row(compared: Comparison, design: Design, reason: Reason | None) -> Row:
    effect = compared.effects[design]
    if design.has_the_policies_of(compared.reference):
        return Row(
            design.label, "0", "same", f"Its policies are the very ones of {compared.reference.label}."
        )
    findings = []
    if compared.is_telling(design):  # otherwise, any of these could be chance
        findings += [(losses.where_and_how(compared, design), ""), (_price(compared, design, effect), "")]
    if reason and reason.unscored:
        findings.append((f"The flights were not scored: {reason.unscored}.", ""))
    if reason:
        findings.append((reason.sentence, reason.to_try if reason.loser is design else ""))
    findings += _about(compared, design)
    if effect.reading == "unknown":
        findings.append(("", next_step.for_an_open_row(compared)))
    return Row(design.label, phrases.effect(compared, effect), effect.reading, *_said(findings))


def _about(compared: Comparison, design: Design) -> list[tuple[str, str]]:
    """What is worth knowing of a design, whatever its effect. Each finding comes with what to try."""
    findings, scores = [], _scores_with_failures(compared, design)
    if design.passes_an_exam and (failed := statistics.failed(scores)):
        rest = sorted(scores)[failed:]
        mean = show(compared.metric, sum(rest) / len(rest))
        findings.append((f"{failed} of its {len(scores)} seeds failed, and the rest score {mean}.", ""))
    if design.flaws:
        audit = design.audit or {}
        to_try = audit.get("advice") or f"Give its overrides to {phrases.code('hoverpilot audit')}"
        if audit.get("overrides"):
            to_try = phrases.code(shell.join(*audit["overrides"]))
        findings.append((f"It fails its audit: {design.flaws[0]['message']}", to_try))
    elif design.is_still_improving and not compared.has_one_policy:
        to_try = "" if design in axes.open_designs(compared) else "More steps"
        findings.append((f"It gained {design.late_gain:.0f} points in its last quarter.", to_try))
    waits_s = [one.reset_wait_s for one in compared.designs if one.reset_wait_s is not None]
    if design.reset_wait_s is not None and max(waits_s) - min(waits_s) > LONGER_WAIT_S:
        findings.append((f"It waits {design.reset_wait_s:.2g} s at each reset.", ""))
    return findings


def _said(findings: Sequence[tuple[str, str]]) -> tuple[str, str]:
    """All the findings, and the first thing to try."""
    return " ".join(why for why, _ in findings if why), next((one for _, one in findings if one), "")


def _price(compared: Comparison, design: Design, effect: Effect) -> str:
    movement = compared.effect(design, compared.ranked_by, "stick_movement")
    if not movement or {movement.reading, effect.reading} != {"better", "worse"}:
        return ""
    share = abs(movement.effect) / (compared.reference.means(compared.ranked_by)["stick_movement"] or 1)
    if effect.reading == "better":
        return f"The price is {share:.0%} more stick movement."
    return f"In return it moves the sticks {share:.0%} less."

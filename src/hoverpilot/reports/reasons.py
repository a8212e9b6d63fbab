"""Tells a design that asks for the wrong thing from one that is slower to learn.

Terms are pure, so the loser's reward can score the winner's flights as well as its own.
"""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from hoverpilot.common import shell
from hoverpilot.errors import HoverPilotError
from hoverpilot.exams.audit.returns import Earnings
from hoverpilot.exams.rules import Exam
from hoverpilot.flight.flight import Flight
from hoverpilot.reports import exam_flights, losses
from hoverpilot.reports.comparison import Comparison
from hoverpilot.reports.design import Design
from hoverpilot.reports.phrases import code
from hoverpilot.reports.statistics import CONFIDENCE
from hoverpilot.task import RewardConfig

MOST_LOSSES, MOST_SEEDS, MOST_FLIGHTS = 4, 6, 40


@dataclass(frozen=True)
class Reason:
    """The explanation of why one design loses to another."""

    loser: Design
    winner: Design
    sentence: str  # empty if the flights show nothing clear
    to_try: str = ""
    exam: Exam | None = None
    reward: RewardConfig | None = None  # the loser's, in that exam's boundary
    flights: tuple[list[Flight], list[Flight]] = ([], [])  # of the first seed of the loser, and of the winner
    unscored: str = ""  # why the flights could not be scored


def find(compared: Comparison) -> dict[Design, Reason]:
    """Explains each effect that is settled or large, up to MOST_LOSSES."""
    telling = [design for design in compared.effects if compared.has_learnt and compared.is_telling(design)]
    return {one: _explain(compared, *compared.loser_and_winner(one)) for one in telling[:MOST_LOSSES]}


def _explain(compared: Comparison, loser: Design, winner: Design) -> Reason:
    place = losses.telling_exam(compared, loser, winner)
    try:
        exam = exam_flights.exam_of(loser.runs[0], place)
        reward = _as_in(exam, exam_flights.plan_of(loser.runs[0]).reward)
        runs = loser.runs[:MOST_SEEDS], winner.runs[:MOST_SEEDS]
        flown = [[exam_flights.flights_of(run, place) for run in some] for some in runs]
        own, others = (np.array([_returns(flights, reward, exam) for flights in seeds]) for seeds in flown)
    except HoverPilotError as error:
        return Reason(loser, winner, "", unscored=str(error).splitlines()[0])
    said = _reading(loser, winner, list(reward.terms), own, others)
    if not place.startswith("twin/"):  # outside the twin, the two may have had different starts
        return Reason(loser, winner, *said)
    return Reason(loser, winner, *said, exam, reward, (flown[0][0], flown[1][0]))


def _reading(
    loser: Design, winner: Design, terms: list[str], own: np.ndarray, others: np.ndarray
) -> tuple[str, str]:
    """Says whether the loser's reward asks for the wrong thing or is slower to learn, and what to try.

    `own` and `others` are what that reward pays the loser's flights and the winner's, shaped (seeds, terms).
    """
    ours, theirs = own.sum(axis=1), others.sum(axis=1)
    # A flight that ends early pays less of every penalty, so then no term is to blame for that.
    if _is_higher(ours, theirs) and not any(flaw["check"] == "crashing" for flaw in loser.flaws):
        term = terms[int(np.argmax(own.mean(axis=0) - others.mean(axis=0)))]
        return (
            f"{loser.label} asks for that: its reward pays its own flights {ours.mean():z,.0f} and those of "
            f"{winner.label} {theirs.mean():z,.0f}, most of all through {term}.",
            _advice(term, loser, winner),
        )
    if loser.audit and loser.flaws:
        # Exam flights have no exploration, which a term such as stick movement charges for in training.
        term, share = max(loser.audit["shares"].items(), key=lambda pair: pair[1])
        if not (_is_heavier(term, loser, winner) and _passes_audit(loser, term, _weight(term, winner))):
            return "", ""  # the audit's own words follow
        return (
            f"{loser.label} asks for that while it explores: {term} is then {share:.0%} of what its reward "
            f"varies by, and it fails its audit.",
            _advice(term, loser, winner),
        )
    if _is_higher(theirs, ours):
        return (
            f"{loser.label} is slower to learn: its own reward pays the flights of {winner.label} "
            f"{theirs.mean():z,.0f}, and its own only {ours.mean():z,.0f}.",
            "More steps",
        )
    return "", ""


def _passes_audit(design: Design, term: str, weight: float) -> bool:
    """Whether the design would pass its audit with this weight on the term."""
    plan = exam_flights.plan_of(design.runs[0])
    terms = plan.reward.terms | {term: replace(plan.reward.terms[term], weight=weight)}
    return plan.audit(replace(plan.reward, terms=terms)).passed


def _as_in(exam: Exam, reward: RewardConfig) -> RewardConfig:
    """Returns the reward with the exam's boundary and no potentials, which cannot change what is best."""
    boundary = replace(exam.boundary, margin_ratio=reward.boundary.margin_ratio)
    return replace(reward.without_potentials(), boundary=boundary)


def _returns(flights: list[Flight], reward: RewardConfig, exam: Exam) -> np.ndarray:
    """Returns each term's sum from the hand-over on, averaged over a sample of the flights."""
    some = flights[:: -(-len(flights) // MOST_FLIGHTS)]
    sums = [
        [values[exam.hand_over(flight) :].sum() for values in Earnings.of(flight, reward).terms.values()]
        for flight in some
    ]
    return np.mean(sums, axis=0)


def _is_higher(returns: np.ndarray, than: np.ndarray) -> bool:
    if min(len(returns), len(than)) < 2:  # one seed has no spread
        return False
    ours, theirs = ((one.mean(), one.std(ddof=1) or 1e-9, len(one)) for one in (returns, than))
    test = scipy.stats.ttest_ind_from_stats(*ours, *theirs, equal_var=False, alternative="greater")
    return bool(test.pvalue < (1 - CONFIDENCE) / 2)


def _advice(term: str, loser: Design, winner: Design) -> str:
    """Suggests an override: the winner's weight if that is smaller, or else a third as much."""
    weight = _weight(term, winner) if _is_heavier(term, loser, winner) else _weight(term, loser) / 3
    return code(shell.join(f"reward.terms.{term}.weight={weight + 0.0:.3g}"))


def _is_heavier(term: str, loser: Design, winner: Design) -> bool:
    return abs(_weight(term, loser)) > abs(_weight(term, winner))


def _weight(term: str, design: Design) -> float:
    return design.settings.get(f"reward.terms.{term}.weight", 0)

"""Says from the scores where a design loses its points, and how those episodes fail."""

from collections import Counter, defaultdict

from hoverpilot.exams.scores import ENDED, LABELS, MISSED
from hoverpilot.reports.comparison import Comparison
from hoverpilot.reports.design import Design
from hoverpilot.reports.names import listed

MOST_OF_THE_LOSS, MOST_EXAMS = 2 / 3, 3
MORE_FAILURES = 0.05  # of the episodes; a smaller rise does not explain a loss
_FAILURES = {
    "ended_out_of_bounds": "leave the boundary",
    "ended_altitude_too_low": "hit the floor",
    "ended_altitude_too_high": "climb through the ceiling",
    "missed_position_rms_m": "stay too far from the target",
    "missed_error_rms_m": "stay too far from the target",
    "missed_altitude_rms_m": "miss the target's height",
    "missed_spin_rms_deg_s": "spin too fast",
}
_ERRORS = {"position_rms_m": " m", "altitude_rms_m": " m", "spin_rms_deg_s": "°/s"}


def points_lost(compared: Comparison, loser: Design, winner: Design) -> dict[str, float]:
    """Returns the points by which the loser trails in each exam of the ranking, the largest first."""
    places = compared.scorecard_exams or [str(compared.ranked_by)]
    lost = {place: compared.mean(winner, place) - compared.mean(loser, place) for place in places}
    return dict(sorted(lost.items(), key=lambda pair: -pair[1]))


def telling_exam(compared: Comparison, loser: Design, winner: Design) -> str:
    """Returns the exam where the loser trails most. A ladder goes far beyond training, so it counts half."""
    lost = points_lost(compared, loser, winner)
    return max(lost, key=lambda place: lost[place] / (2 if "limit" in loser.means(place) else 1))


def where_and_how(compared: Comparison, design: Design) -> str:
    """Says in which exams the worse of this design and the reference loses points, and how it fails."""
    loser, winner = compared.loser_and_winner(design)
    lost, place = points_lost(compared, loser, winner), telling_exam(compared, loser, winner)
    total, worst = sum(max(points, 0) for points in lost.values()), list[str]()
    for exam in lost:
        if sum(lost[one] for one in worst) < MOST_OF_THE_LOSS * total:
            worst.append(exam)
    where = f"most of the points in {listed([exam_name(one) for one in worst])}"
    if len(worst) > MOST_EXAMS or len(worst) == len(lost) > 1:
        count = sum(points > 0 for points in lost.values())
        where = f"points in {count} exams" if count < len(lost) else "points in every exam"
    elif len(lost) == 1:
        where = f"the points in {exam_name(place)}"
    there = "There" if worst == [place] else f"In {exam_name(place)}"
    who = "It" if loser is design else loser.label
    return f"{who} loses {where}. {there}, {how_it_fails(loser, winner, place)}."


def how_it_fails(loser: Design, winner: Design, place: str) -> str:
    ours, theirs = _failure_rates(loser, place), _failure_rates(winner, place)
    failure = max(ours, key=lambda one: ours[one] - theirs[one], default="")
    means, reference = loser.means(place), winner.means(place)
    if ours[failure] - theirs[failure] >= MORE_FAILURES:
        words = _FAILURES.get(failure) or failure.replace(ENDED, "end by ").replace(MISSED, "miss ")
        said = f"{ours[failure]:.0%} of its episodes {words}, against {theirs[failure]:.0%}"
        if (error := failure.removeprefix(MISSED)) in _ERRORS and reference[error]:
            said += f" ({_against(error, loser, winner, place)})"
        return said
    ratios = {name: (means[name] or 0) / (reference[name] or float("inf")) for name in _ERRORS}
    error = max(ratios, key=lambda name: ratios[name])
    if ratios[error] <= 1:
        rate, their_rate = means["success_rate"], reference["success_rate"]
        return f"it passes {rate:.0%} of its episodes, against {their_rate:.0%}"
    return f"it flies less exactly ({_against(error, loser, winner, place)})"


def _against(error: str, loser: Design, winner: Design, place: str) -> str:
    ours, theirs = (float(f"{one.means(place)[error]:.2g}") for one in (loser, winner))
    return f"{LABELS[error].partition(',')[0].lower()} {ours:g} against {theirs:g}{_ERRORS[error]}"


def _failure_rates(design: Design, place: str) -> dict[str, float]:
    counts, rates = outcomes(design, place), defaultdict[str, float](float)
    for outcome in sorted(counts.keys() - {"succeeded"}):
        kind = "ended_out_of_bounds" if outcome.startswith("ended_out_of_bounds") else outcome
        rates[kind] += counts[outcome] / sum(counts.values())
    return rates


def outcomes(design: Design, place: str | None) -> dict[str, int]:
    """Counts a design's episodes by outcome: a success, or the limit or ending that they failed on."""
    counts: Counter[str] = Counter()
    for metrics in design.metrics(place):
        episodes = int(metrics["episodes"] or 0)
        known = {key: int(count or 0) for key, count in metrics.items() if key.startswith((ENDED, MISSED))}
        known["succeeded"] = round(episodes * (metrics["success_rate"] or 0))
        counts.update(known | {f"{MISSED}a limit": episodes - sum(known.values())})
    return dict(sorted((+counts).items(), reverse=True))


def outcome_name(outcome: str) -> str:
    return outcome.replace(ENDED, "ended by ", 1).replace(MISSED, "missed ", 1)


def exam_name(place: str) -> str:
    return place.rpartition("/")[2]

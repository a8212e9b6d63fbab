"""Says in plain words which design wins, where, by what means, at what price, and how sure that is."""

import math
from collections.abc import Sequence

from hoverpilot.study.exam.scores import SCORECARD, show
from hoverpilot.study.report.comparison import Comparison, Design, differences
from hoverpilot.study.report.statistics import MOST_SEEDS

NOTABLE_SUCCESS, NOTABLE_RATIO = 0.02, 1.1
MOST_SETTINGS = MOST_LINES = 4


def title(where: str | None) -> str:
    if where is None:
        return "each run's own exam"
    simulator, *aircraft, exam = where.split("/")
    simulator = "RealFlight" if simulator == "realflight" else f"the {simulator}"
    return (
        "the scorecard"
        if exam == SCORECARD
        else f"{exam} in {simulator}" + "".join(f", on {one}" for one in aircraft)
    )


def headline(compared: Comparison) -> str:
    first, rival = compared.designs[0], _rival(compared)
    if rival is None:
        return f"{first.name} passes {_success(first, compared.ranked_by)} of {title(compared.ranked_by)}."
    if not first.medians(compared.ranked_by)["survival_rate"]:
        return "No design stays in the air."
    duel, where = compared.duels[first, rival], title(compared.ranked_by)
    if duel.decided and duel.probability > 0.5:
        return f"{first.name} wins on {where}."
    return f"{first.name} leads on {where}, but these seeds cannot tell it from {rival.name}."


def reasons(compared: Comparison) -> list[str]:
    """The leader against its rival."""
    first, rival, where = compared.designs[0], _rival(compared), compared.ranked_by
    if rival is None:
        return _flaws(first)
    ours, theirs = first.medians(where), rival.medians(where)
    exams = (
        _listed([place.rpartition("/")[2] for place in compared.scorecard_exams])
        if compared.on_scorecard
        else ""
    )
    errors = [show("position_rms_m", one["position_rms_m"]) for one in (ours, theirs)]
    rates = [_success(one, where) for one in (first, rival)]
    if rates[0] == rates[1] and ours["success_rate"] != theirs["success_rate"]:
        rates = [f"{one['success_rate']:.1%}" for one in (ours, theirs)]
    error = "" if "-" in errors else f", with a horizontal error of {errors[0]} m against {errors[1]} m"
    lines = [
        f"It passes {rates[0]} of its episodes{exams and f' over {exams}'}, against "
        f"{rates[1]} for {rival.name}{error}."
    ]
    if gaps := _gaps(compared, first, rival):
        lines.append(f"It gains in {gaps}.")
    if gaps := _gaps(compared, rival, first):
        lines.append(f"{rival.name} does better in {gaps}.")
    if settings := _settings(first, rival):
        lines.append(f"What it does differently: {settings}.")
    if ours["stick_movement"] and theirs["stick_movement"]:
        ratio = ours["stick_movement"] / theirs["stick_movement"]
        if ratio > NOTABLE_RATIO:
            lines.append(f"The price is {ratio - 1:.0%} more stick movement.")
        elif ratio < 1 / NOTABLE_RATIO:
            lines.append(f"It also moves the sticks {1 - ratio:.0%} less.")
    return [*lines, _certainty(compared, first, rival), *_flaws(first), *_flaws(rival)]


def others(compared: Comparison) -> list[str]:
    """Each of the rest against the leader, or against the baseline."""
    lines, order = [], compared.designs
    rest = [one for one in order[1:] if one is not _rival(compared)]
    if len(rest) > MOST_LINES:  # the tables have them all
        duels = [compared.duels.get((order[0], one)) for one in rest]
        settled = sum(bool(duel and duel.decided) for duel in duels)
        summary = f"Of the other {len(rest)} designs, {order[0].name} is shown to beat {settled or 'none'}."
        return [summary, *(flaw for one in rest for flaw in _flaws(one))]
    for design in rest:
        ahead, behind = sorted((design, compared.baseline or order[0]), key=order.index)
        gaps = _gaps(compared, ahead, behind) if behind is design else ""
        if design.medians(compared.ranked_by)["survival_rate"] == 0:
            fate = "never stays in the air"
        else:
            fate = f"passes {_success(design, compared.ranked_by)}" + (
                gaps and f", and trails {ahead.name} in {gaps}"
            )
        lines.append(
            " ".join([f"{design.name} {fate}.", _certainty(compared, ahead, behind), *_flaws(design)])
        )
    return lines


def _rival(compared: Comparison) -> Design | None:
    return next((second for first, second in compared.duels if first is compared.designs[0]), None)


def _success(design: Design, where: str | None) -> str:
    return show("success_rate", design.medians(where)["success_rate"])


def _gaps(compared: Comparison, ahead: Design, behind: Design) -> str:
    """The exams in which one passes notably more, widest first."""
    gaps = {
        place: (ahead.medians(place)["success_rate"] or 0) - (behind.medians(place)["success_rate"] or 0)
        for place in compared.scorecard_exams * compared.on_scorecard
    }
    return _listed(
        [
            f"{place.rpartition('/')[2]} ({_success(ahead, place)} against {_success(behind, place)})"
            for place in sorted(gaps, key=gaps.__getitem__, reverse=True)
            if gaps[place] >= NOTABLE_SUCCESS - 1e-9
        ]
    )


def _settings(first: Design, rival: Design) -> str:
    def size(pair: Sequence[object]) -> float:
        ours, theirs = pair
        scaled = isinstance(ours, int | float) and isinstance(theirs, int | float) and ours * theirs > 0
        return abs(math.log(ours / theirs)) if scaled else math.inf  # type: ignore[operator]

    rows = sorted(differences([first, rival]).items(), key=lambda row: -size(row[1]))
    named = [
        f"{key} is {setting(ours)} against {setting(theirs)}" for key, (ours, theirs) in rows[:MOST_SETTINGS]
    ]
    return "; ".join(named) + (f"; and {len(rows) - len(named)} more" if len(rows) > len(named) else "")


def setting(value: object) -> str:
    return "none" if value is None else f"{value:g}" if isinstance(value, float) else str(value)


def _certainty(compared: Comparison, ahead: Design, behind: Design) -> str:
    duel = compared.duels[ahead, behind]
    odds = f"Seed against seed, {ahead.name} beats {behind.name} {duel.probability:.0%} of the time"
    if duel.decided:
        return f"{odds}, which is settled (p = {duel.p_value:.2g})."
    if duel.more_seeds is None:
        return f"{odds}. That is so close that even {MOST_SEEDS} seeds of each would not settle it."
    seeds = f"{duel.more_seeds} more seed{'s' * (duel.more_seeds > 1)}"
    return f"{odds}. If that holds, {seeds} of each would settle it."


def _flaws(design: Design) -> list[str]:
    serious = [
        one["message"] for one in (design.audit or {}).get("findings", []) if one["severity"] == "serious"
    ]
    return [f"{design.name} fails its audit: {message}" for message in serious[:1]]


def _listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))

"""The runs of a screening, regrouped for the report as the whole design and one design without each term."""

from dataclasses import dataclass, field, fields, replace

from hoverpilot.reports import verdict
from hoverpilot.reports.comparison import Comparison, Design, if_any_has_learnt
from hoverpilot.reports.names import listed
from hoverpilot.reports.runs import Run
from hoverpilot.reports.statistics import Effect
from hoverpilot.studies.ablation.screening import Screening, Trial, Values


@dataclass(frozen=True, kw_only=True)
class ByTerm(Comparison):
    """A comparison with one design for each term left out. A run with several terms off counts in each."""

    screening: Screening
    runs: dict[Trial, Run]
    terms: dict[Design, str] = field(default_factory=dict)
    original: Comparison

    @property
    def as_run(self) -> Comparison:
        return self.original

    def effect(self, design: Design, place: str | None, metric: str) -> Effect | None:
        if not (design.seeds(place, metric) and self.reference.seeds(place, metric)):
            return None
        effect = self.screening.effect_on(self.terms[design], values_of(self.runs, place, metric), metric)
        return if_any_has_learnt(effect, [design, self.reference])

    def sentences(self) -> list[str]:
        """What the runs show beyond each term's own effect, and how they were made."""
        screening, said = self.screening, []
        if len(idle := screening.idle) > 1 and self.reference.has_learnt:
            effect = screening.together(idle)
            answer = "can all go at once"
            if not effect.is_no_loss:
                answer = "are not shown to be spare together, if all else is kept"
            said.append(
                f"The {len(idle)} idle terms {answer}: that changes the score by "
                f"{effect.effect:+.1f} points ({verdict.interval(self, effect)})."
            )
        for first, second, extra in (pairs := screening.stand_ins()):
            said.append(
                f"{first} and {second} stand in for each other: losing both costs {-extra.effect:.1f} points "
                f"more than losing each alone would add up to ({verdict.interval(self, extra)})."
            )
        together = [*screening.kept_on, *screening.switched]
        if len(together) > 1 and not pairs:
            said.append("No two of the small terms are shown to stand in for each other.")
        if screening.alone:
            said.append(f"Each of {listed(screening.alone)} was left out alone.")
        if len(together) > 1:
            kept_on = listed([*screening.kept_on])
            kept = f" {kept_on} stayed on once it proved needed." if kept_on else ""
            said.append(
                f"The other {len(together)} terms were switched on and off together. So the effect of each "
                f"is an average over the others' settings, and its row has every run without it.{kept}"
            )
        return said


def values_of(runs: dict[Trial, Run], place: str | None, metric: str) -> Values:
    found = {trial: run.scores.get(str(place), {}).get(metric) for trial, run in runs.items()}
    return {trial: value for trial, value in found.items() if value is not None}


def by_term(compared: Comparison, screening: Screening, runs: dict[Trial, Run]) -> ByTerm:
    named, terms = {design.name: design for design in compared.designs}, {}
    for term in screening.terms:
        without = tuple(runs[trial] for trial in screening.trials_of(term) if term in trial.off)
        terms[replace(named[f"without {term}"], label=f"without {term}", runs=without)] = term
    whole = replace(compared.reference, label=compared.reference.name)
    ranked = sorted([whole, *terms], key=lambda one: -compared.mean(one))
    shared = {one.name: getattr(compared, one.name) for one in fields(Comparison)}
    shared |= {"designs": tuple(ranked), "baseline": whole}
    return ByTerm(**shared, screening=screening, runs=runs, terms=terms, original=compared)

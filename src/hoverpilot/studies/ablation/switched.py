"""The runs of a screening, regrouped for the report as the whole design and one design without each term."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace

from hoverpilot.reports import phrases
from hoverpilot.reports.comparison import Comparison, if_any_has_learnt
from hoverpilot.reports.design import Design
from hoverpilot.reports.names import listed
from hoverpilot.reports.runs import Run
from hoverpilot.reports.statistics import Effect
from hoverpilot.studies.ablation.answers import Ablated
from hoverpilot.studies.ablation.screening import Screening, Trial, Values


@dataclass(frozen=True, kw_only=True)
class ByTerm(Ablated):
    """A comparison with one design for each term left out. A run with several terms off counts in each."""

    screening: Screening
    runs: dict[Trial, Run]
    terms: dict[Design, str] = field(default_factory=dict)
    original: Comparison

    @property
    def as_run(self) -> Comparison:
        return self.original

    @property
    def scored(self) -> Sequence[Design]:
        """A switched term's runs lack other terms too, so their mean is not the baseline plus its effect."""
        return [
            one for one in self.designs if one is self.reference or self.terms[one] in self.screening.alone
        ]

    def effect(self, design: Design, place: str | None, metric: str) -> Effect | None:
        if not (design.seeds(place, metric) and self.reference.seeds(place, metric)):
            return None
        effect = self.screening.effect_on(self.terms[design], values_of(self.runs, place, metric), metric)
        return if_any_has_learnt(effect, [design, self.reference])

    def about_terms_together(self) -> str:
        """What the runs show beyond each term's own effect, in one sentence."""
        screening = self.screening
        if pairs := screening.stand_ins():
            first, second, extra = pairs[0]
            return (
                f"{first} and {second} stand in for each other: losing both changes the score by "
                f"{phrases.effect(self, extra)} beyond what each does alone."
            )
        if len(idle := screening.idle) < 2 or not self.reference.has_learnt:
            return ""
        effect = screening.together(idle)
        answer = "can all go at once" if effect.is_no_loss else "are not shown to be spare together"
        return (
            f"The {len(idle)} idle terms {answer}, which changes the score by {phrases.effect(self, effect)}."
        )

    def method(self) -> list[str]:
        together = sorted({term for trial in self.runs if len(trial.off) > 1 for term in trial.off})
        if not together:
            return []
        return [
            f"{listed(together)} were switched on and off together, so the effect of each is an average over "
            "the others' settings."
        ]


def values_of(runs: dict[Trial, Run], place: str | None, metric: str) -> Values:
    found = {trial: run.scores.get(str(place), {}).get(metric) for trial, run in runs.items()}
    return {trial: value for trial, value in found.items() if value is not None}


def by_term(compared: Comparison, screening: Screening, runs: dict[Trial, Run]) -> ByTerm:
    named, terms = {design.name: design for design in compared.designs}, {}
    for term in screening.terms:
        without = tuple(runs[trial] for trial in screening.trials_of(term) if term in trial.off)
        terms[replace(named[f"without {term}"], label=f"without {term}", runs=without)] = term
    whole = replace(compared.reference, label=compared.reference.name)
    switched = [design for design, term in terms.items() if term not in screening.alone]  # they have no score
    ranked = sorted([whole, *terms], key=lambda one: (one in switched, -compared.mean(one)))
    shared = {one.name: getattr(compared, one.name) for one in fields(Comparison)}
    shared |= {"designs": tuple(ranked), "baseline": whole}
    return ByTerm(**shared, screening=screening, runs=runs, terms=terms, original=compared)

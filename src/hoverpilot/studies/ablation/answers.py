"""An ablation's answers: its headline, a row for each term or level, and a curve for each varied key."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from hoverpilot.common import shell
from hoverpilot.reports import losses, next_step, phrases
from hoverpilot.reports.comparison import Comparison
from hoverpilot.reports.design import Design
from hoverpilot.reports.drawing import colour, panel
from hoverpilot.reports.names import listed
from hoverpilot.reports.statistics import Effect, Reading
from hoverpilot.reports.verdict import Row
from hoverpilot.studies.ablation.variants import Variant

_GROUPS: dict[Reading, str] = {"worse": "needed", "better": "harmful", "same": "idle", "unknown": "open"}
_ANSWERS = ("too large", "too small", "harmful", "needed", "the right size", "idle", "open")


@dataclass(frozen=True, kw_only=True)
class Ablated(Comparison):
    """A comparison in which each design lacks one term, and so is read as what that term is worth."""

    def reading(self, design: Design) -> str:
        return _GROUPS[self.effects[design].reading]


class Answers:
    def __init__(self, compared: Comparison, variants: Sequence[Variant]) -> None:
        self._compared = compared
        designs = {design.name: design for design in compared.designs}
        self._variants = {designs[variant.name]: variant for variant in variants}
        self._tried: dict[str, dict[float, Design]] = defaultdict(dict)
        for design, variant in self._variants.items():
            self._tried[variant.subject][variant.factor] = design

    def headline(self) -> str:
        compared = self._compared
        whole = compared.reference
        if not compared.has_learnt:
            return f"Neither {whole.label} nor any change to it has learnt to hover."
        subjects = defaultdict(list)
        for subject in self._tried:
            subjects[self._answer(subject)].append(subject)
        each = [
            f"{listed(some)} {'is' if len(some) == 1 else 'are'} {answer}"
            for answer, some in sorted(subjects.items(), key=lambda pair: _ANSWERS.index(pair[0]))
        ]
        where = phrases.title(compared.ranked_by)
        return f"{whole.label} scores {compared.mean(whole):.1f} on {where}: {'; '.join(each)}."

    def _answer(self, subject: str) -> str:
        if list(self._tried[subject]) == [0]:
            return _GROUPS[self._off(subject).reading]
        effects = {factor: self._compared.effects[design] for factor, design in self._tried[subject].items()}
        if better := [factor for factor, effect in effects.items() if effect.reading == "better"]:
            return "too large" if max(better, key=lambda factor: effects[factor].effect) < 1 else "too small"
        if all(effect.reading == "same" for effect in effects.values()):
            return "idle"
        may_gain = any(one.high is None or one.high > one.margin for one in effects.values())
        return "open" if may_gain else "the right size"

    def rows(self) -> Iterator[Row]:
        """The terms from the most needed on, or each key's levels in order."""
        compared, designs = self._compared, list(self._variants)
        if isinstance(compared, Ablated):
            designs.sort(key=lambda design: compared.effects[design].effect)
        for design in designs:
            variant, effect = self._variants[design], compared.effects[design]
            to_try = next_step.for_an_open_row(compared) if effect.reading == "unknown" else ""
            if effect.reading == "better":
                to_try = phrases.code(shell.join(*variant.overrides(compared.reference.settings)))
            why = self._why(design) if compared.is_telling(design) else ""
            yield Row(variant.name, phrases.effect(compared, effect), compared.reading(design), why, to_try)

    def _why(self, design: Design) -> str:
        compared = self._compared
        if design in compared.scored:
            crashes = any(flaw["check"] == "crashing" for flaw in design.flaws)
            return "Crashing then pays. " * crashes + losses.where_and_how(compared, design)
        exams = compared.scorecard_exams or [str(compared.ranked_by)]
        effects = {
            exam: one.effect for exam in exams if (one := compared.effect(design, exam, compared.metric))
        }
        side = math.copysign(1, compared.effects[design].effect)
        exam = max(effects, key=lambda one: side * effects[one])
        return f"The largest change is in {losses.exam_name(exam)}, of {effects[exam]:+.1f} points."

    def _off(self, term: str) -> Effect:
        return self._compared.effects[self._tried[term][0]]

    def spare(self) -> list[str]:
        """Returns at most one term that can be dropped, as no two terms were ever left out together."""
        effects = {term: self._off(term) for term in self._tried}
        free = [term for term, effect in effects.items() if effect.is_no_loss and effect.reading != "unknown"]
        return sorted(free, key=lambda term: -self._off(term).effect)[:1]

    def curves(self) -> dict[str, Figure]:
        """Plots the score against each varied key's level: every seed, and the mean with its interval."""
        compared, figures = self._compared, {}
        for subject, tried in self._tried.items():
            if list(tried) == [0]:
                continue
            designs = dict(sorted((tried | {1.0: compared.reference}).items()))
            seeds = [design.seeds(compared.ranked_by, compared.metric) for design in designs.values()]
            title = subject.replace(".params.", ".").replace("_penalty.", " ")
            figures[subject], axes = panel(title, "times the design's own value", "score")
            axes.title.set_fontsize(8.5)
            means = [np.mean(one) for one in seeds]
            halves = np.transpose([self._reach(design) for design in designs.values()])
            places = range(len(seeds))
            axes.errorbar(places, means, halves, color=colour(0), marker="o", markersize=4, capsize=3)
            for place, values in enumerate(seeds):
                axes.plot([place + 0.12] * len(values), values, ".", color="#8a95a3", markersize=3)
            axes.set_xticks(range(len(designs)), [f"{factor:.3g}" for factor in designs])
        return figures

    def _reach(self, design: Design) -> tuple[float, float]:
        """Returns how far a design's interval extends below and above its mean, kept within 0 to 100."""
        effect = self._compared.effects.get(design)
        if not effect or effect.low is None or effect.high is None:
            return math.nan, math.nan
        mean = self._compared.mean(design)
        return min(effect.effect - effect.low, mean), min(effect.high - effect.effect, 100 - mean)

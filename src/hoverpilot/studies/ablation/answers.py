"""An ablation's answer for each term or key: one sentence, and a curve."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from hoverpilot.reports import losses, verdict
from hoverpilot.reports.comparison import Comparison, Design
from hoverpilot.reports.drawing import colour, panel
from hoverpilot.reports.names import listed
from hoverpilot.reports.statistics import Effect, Reading
from hoverpilot.studies.ablation.variants import Variant

_GROUPS: dict[Reading, str] = {"worse": "needed", "better": "harmful", "same": "idle", "unknown": "open"}
_FACTORS = {0: "zero", 0.25: "a quarter as much", 0.5: "half as much", 2: "twice as much"}


class Answers:
    def __init__(self, compared: Comparison, variants: Sequence[Variant]) -> None:
        self._compared, self._within = compared, f"within {compared.margin:g} points"
        designs = {design.name: design for design in compared.designs}
        self._tried: dict[str, dict[float, Design]] = defaultdict(dict)
        for variant in variants:
            self._tried[variant.subject][variant.factor] = designs[variant.name]

    def headline(self) -> str:
        compared = self._compared
        if not compared.has_learnt:
            return f"Neither {compared.reference.label} nor any change to it has learnt to hover."
        score = compared.mean(compared.reference)
        said = f"{compared.reference.label} scores {score:.1f} on {verdict.title(compared.ranked_by)}."
        off = [term for term, tried in self._tried.items() if list(tried) == [0]]
        for reading, word in _GROUPS.items():
            if terms := [term for term in off if self._off(term).reading == reading]:
                said += f" {word.capitalize()}: {', '.join(terms)}."
        return said

    def _off(self, term: str) -> Effect:
        return self._compared.effects[self._tried[term][0]]

    def spare(self) -> list[str]:
        """Returns at most one term that can be dropped, as no two terms were ever left out together."""
        effects = {term: self._off(term) for term in self._tried}
        free = [term for term, effect in effects.items() if effect.is_no_loss and effect.reading != "unknown"]
        return sorted(free, key=lambda term: -self._off(term).effect)[:1]

    def sentences(self) -> list[str]:
        said = []
        for subject, tried in self._tried.items():
            effects = {factor: self._compared.effects[design] for factor, design in tried.items()}
            answer = self._when_off(tried[0]) if list(effects) == [0] else self._at_levels(effects)
            said.append(([*_GROUPS].index(effects[0].reading) if 0 in effects else 0, f"{subject} {answer}."))
        return [sentence for _, sentence in sorted(said, key=lambda pair: pair[0])]

    def _when_off(self, without: Design) -> str:
        effect = self._compared.effects[without]
        if effect.reading == "worse":
            return f"is needed: without it, the design {self._scores(effect)}. {self._why_needed(without)}"
        return {
            "better": f"does harm: without it, the design {self._scores(effect)}",
            "same": f"makes no difference, {self._within} ({self._interval(effect)})",
            "unknown": f"is still open ({self._interval(effect)})",
        }[effect.reading]

    def _why_needed(self, without: Design) -> str:
        whole = self._compared.reference
        place = losses.telling_exam(self._compared, without, whole)
        how = f"{losses.exam_name(place)}, {losses.how_it_fails(without, whole, place)}"
        if any(flaw["check"] == "crashing" for flaw in without.flaws):
            return f"Crashing then pays, and in {how}"
        return f"In {how}"

    def _at_levels(self, effects: dict[float, Effect]) -> str:
        def read(reading: str) -> list[float]:
            return [factor for factor, effect in effects.items() if effect.reading == reading]

        if better := read("better"):
            best = max(better, key=lambda factor: effects[factor].effect)
            each = [f"{_words([one])} {self._scores(effects[one])}" for one in (best, *read("worse"))]
            return f"is too {'large' if best < 1 else 'small'}: {'; '.join(each)}"
        if len(read("same")) == len(effects):
            span = f"from {_words([min(effects)])} to {_words([max(effects)])}"
            return f"makes no difference {span}, {self._within}"
        parts = [f"{_words([factor])} {self._scores(effects[factor])}" for factor in read("worse")]
        if same := read("same"):
            parts.append(f"{_words(same)} {'is' if len(same) == 1 else 'are'} {self._within}")
        unknown = read("unknown")
        if no_gain := [one for one in unknown if (effects[one].high or math.inf) <= effects[one].margin]:
            parts.append(f"{_words(no_gain)} would gain at most {self._compared.margin:g} points")
        if unknown := [factor for factor in unknown if factor not in no_gain]:
            parts.append(f"{_words(unknown)} {'is' if len(unknown) == 1 else 'are'} still open")
        finding = "may be the right size" if unknown else "is the right size"
        return f"{finding}: {'; '.join(parts)}"

    def _scores(self, effect: Effect) -> str:
        size = abs(verdict.points(self._compared, effect.effect))
        side = "more" if effect.effect > 0 else "less"
        return f"scores {size:.1f} points {side} ({self._interval(effect)})"

    def _interval(self, effect: Effect) -> str:
        return verdict.interval(self._compared, effect)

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


def _words(factors: Sequence[float]) -> str:
    return listed([_FACTORS.get(factor, f"{factor:.3g} times as much") for factor in factors])

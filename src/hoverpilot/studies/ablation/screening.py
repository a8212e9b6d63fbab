"""Decides which runs an ablation needs, round by round, and reads each term's effect from them.

A term whose loss is plain is tried alone. The small terms are switched on and off together, in balanced
patterns, so that every run informs every one of them. It trains nothing itself, and the same scores always
lead to the same runs, so a resumed ablation retraces its rounds.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import scipy

from hoverpilot.reports.statistics import FIRST_SEEDS, MIN_SEEDS, Effect, Judge

LARGE = 3  # margins; a term that moves the score by more is not switched with the others
MORE_SEEDS, BLOCK = 2, 16


class Trial(NamedTuple):
    off: frozenset[str]
    seed: int  # counted from 0; only the trials of the whole design and of terms tried alone share seeds


Values = dict[Trial, float]


@dataclass
class Screening:
    terms: Sequence[str]
    margin: float
    scores: Values = field(default_factory=dict)  # whoever trains a round adds its scores here
    alone: list[str] = field(default_factory=list)
    # Terms that were switched until they proved needed. Each is then kept on, as its loss spreads the scores.
    kept_on: dict[str, list[Trial]] = field(default_factory=dict)
    _known: dict[object, Effect] = field(default_factory=dict)

    @property
    def judge(self) -> Judge:
        return Judge(len(self.terms) + 2, self.margin)  # +2 for the idle terms at once, and for the pairs

    @property
    def switched(self) -> list[str]:
        return [term for term in self.terms if term not in self.alone and term not in self.kept_on]

    def rounds(
        self, max_runs: int, flies: Callable[[list[Trial]], bool], seeds: int = 1
    ) -> Iterator[list[Trial]]:
        """Yields each round's trials. The caller adds their scores to `scores` before asking for the next.

        `flies` says whether any of some finished trials has learnt. Each term begins with `seeds` seeds.
        """
        whole = self._alone(None, max(seeds, FIRST_SEEDS))
        yield whole + [one for term in self.terms for one in self._alone(term, seeds)]
        suspects = [term for term in self.terms if self._is_large(term)]
        again = [one for term in suspects for one in self._alone(term, MIN_SEEDS)]
        if again := again[: max_runs - len(self.scores)]:
            yield again
        self.alone = [term for term in suspects if self._is_large(term)]
        if not flies(list(self.scores)):
            return
        rng = np.random.default_rng(0)
        while trials := self._next_round(rng, flies(self._only(None)))[: max_runs - len(self.scores)]:
            yield trials
            self._keep_a_needed_term_on()

    def _next_round(self, rng: np.random.Generator, whole_flies: bool) -> list[Trial]:
        unknown = [term for term in self.terms if self.effect(term).reading == "unknown"]
        singles: list[str | None] = [term for term in unknown if term in self.alone]
        if singles and min(len(self._only(term)) for term in singles) > len(self._only(None)):
            singles.append(None)
        trials = [one for term in singles for one in self._alone(term, len(self._only(term)) + MORE_SEEDS)]
        patterns: list[frozenset[str]] = []
        if whole_flies and set(unknown) & set(self.switched):
            patterns = _balanced_patterns(self.switched, rng)
        elif whole_flies and len(self.idle) > 1 and _is_open(self.together(self.idle)):
            patterns = [frozenset(self.idle), frozenset()] * (BLOCK // 4)
        first = max(1000, 1 + max(trial.seed for trial in self.scores))
        possible = [off for off in patterns if len(off) < len(self.terms)]
        return [*trials, *(Trial(off, seed) for seed, off in enumerate(possible, first))]

    def _alone(self, term: str | None, seeds: int) -> list[Trial]:
        off = frozenset([term] if term else [])
        return [trial for seed in range(seeds) if (trial := Trial(off, seed)) not in self.scores]

    def _only(self, term: str | None) -> list[Trial]:
        """Returns the trials with only this term off, or those of the whole design if `term` is None."""
        return [trial for trial in self.scores if trial.off == ({term} if term else set())]

    def _is_large(self, term: str) -> bool:
        without, whole = (np.median([self.scores[one] for one in self._only(off)]) for off in (term, None))
        return bool(abs(without - whole) > LARGE * self.margin)

    def _keep_a_needed_term_on(self) -> None:
        """Stops switching the most needed term. Only one a round, as it may distort the others' effects."""
        effects = {term: self.effect(term) for term in self.switched}
        worse = [term for term, one in effects.items() if one.reading == "worse"]
        needed = [term for term in worse if -effects[term].effect > self.margin]
        if needed:
            worst = min(needed, key=lambda term: effects[term].effect)
            self.kept_on[worst] = self.trials_of(worst)

    def trials_of(self, term: str) -> list[Trial]:
        """Returns the trials from which a term's effect is estimated."""
        if term in self.alone:
            return [*self._only(term), *self._only(None)]
        switched = set(self.switched)
        return self.kept_on.get(term) or [one for one in self.scores if one.off <= switched]

    def effect(self, term: str) -> Effect:
        """Returns the effect on the score of leaving a term out. It is cached, as each round asks often."""
        key = term, len(self.scores), len(self.alone), len(self.kept_on)
        if key not in self._known:
            self._known[key] = self.effect_on(term, self.scores, "score")
        return self._known[key]

    def effect_on(self, term: str, values: Values, metric: str) -> Effect:
        """Returns the effect on a metric of leaving a term out, averaged over the others if switched."""
        judge = replace(self.judge, metric=metric)
        trials = [trial for trial in self.trials_of(term) if trial in values]
        if term not in self.alone:
            return _fitted(judge, trials, values, [{term}])
        without, whole = ([values[one] for one in trials if bool(one.off) == off] for off in (True, False))
        return judge.between([without], [whole])

    @property
    def idle(self) -> list[str]:
        return [term for term in self.switched if self.effect(term).reading == "same"]

    def together(self, terms: Sequence[str]) -> Effect:
        """Returns the effect of leaving out all of these switched terms, against leaving out none of them."""
        return _fitted(self.judge, self.trials_of(terms[0]), self.scores, [{term} for term in terms])

    def stand_ins(self) -> list[tuple[str, str, Effect]]:
        """Pairs whose loss together costs more than the sum of each one's loss, and by how much more."""
        pairs = list(itertools.combinations([*self.kept_on, *self.switched], 2))
        judge = replace(self.judge, comparisons=self.judge.comparisons * len(pairs))
        found = [(*pair, _fitted(judge, self.trials_of(pair[0]), self.scores, [set(pair)])) for pair in pairs]
        return [(first, second, extra) for first, second, extra in found if extra.reading == "worse"]

    def spare(self) -> list[str]:
        """Returns the terms that can all be left out with a loss of no more than the margin."""
        free = [term for term in self.switched if self.effect(term).reading in ("same", "better")]
        free.sort(key=lambda term: -self.effect(term).effect)
        while free and not self.together(free).is_no_loss:
            free.pop()
        harmful = [term for term in self.alone if self.effect(term).reading == "better"]
        # A term that was tried alone was never off with another, so only one of those can go.
        return [max(harmful, key=lambda term: self.effect(term).effect)] if harmful else free


def _is_open(effect: Effect) -> bool:
    return effect.reading == "unknown" and not effect.is_no_loss


def _fitted(judge: Judge, trials: Sequence[Trial], values: Values, summed: Sequence[set[str]]) -> Effect:
    """Estimates the summed effect of some terms, or a pair's interaction, by regression on all the terms."""
    singles = [{term} for term in sorted({term for trial in trials for term in trial.off})]
    parts = [*summed, *(one for one in singles if one not in summed)]
    columns = np.array([[part <= trial.off for part in parts] for trial in trials], dtype=float)
    contrast = np.array([part in summed for part in parts], dtype=float)
    return judge.of_regression(columns, np.array([values[trial] for trial in trials]), contrast)


def _balanced_patterns(terms: Sequence[str], rng: np.random.Generator) -> list[frozenset[str]]:
    """Returns sets of terms to switch off, with each term off in half, independently of any other.

    Each set comes with its complement, so that a pair's interaction is not mistaken for one term's effect.
    """
    size = max(BLOCK // 2, 1 << (len(terms) - 1).bit_length())
    columns = scipy.linalg.hadamard(size)[:, rng.permutation(size)[: len(terms)]]
    signs = columns * rng.choice((-1, 1), len(terms))
    return [frozenset(itertools.compress(terms, row * side > 0)) for row in signs for side in (1, -1)]

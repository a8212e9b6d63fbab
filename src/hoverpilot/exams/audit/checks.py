"""Finds what is wrong with a reward design from what it pays for flights, before any training."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from hoverpilot.common.validation import Tree, plain
from hoverpilot.exams.audit import hints, sample_flights
from hoverpilot.exams.audit.returns import Earnings
from hoverpilot.exams.rules import Exam
from hoverpilot.exams.scores import score
from hoverpilot.flight import FlightState
from hoverpilot.flight.frames import nose_up
from hoverpilot.task import RewardConfig, Step, compute_reward, terms

# These three thresholds are shares of how much all the terms together vary in typical flights.
DROWNING = 0.85
NO_EFFECT = 0.005
FAINT_PULL = 0.02
MOSTLY_CLIPPED = 0.9  # of the steps
REACTION_S = 0.25
Check = Literal["crashing", "ranking", "balance", "boundary"]
TIE = 0.01  # two returns tie if they differ by less than this share
PROXIMITY = "boundary_proximity"


@dataclass(frozen=True)
class Finding:
    check: Check
    severity: Literal["ok", "warning", "serious"]
    message: str
    hint: RewardConfig | None = None  # the design with a change that might mend this


@dataclass(frozen=True)
class Row:
    kind: str
    passes_exam: bool
    reward_per_step: float
    discounted_return: float
    return_if_it_dived: float


@dataclass(frozen=True)
class Report:
    design: str
    gamma: float
    passed: bool
    findings: tuple[Finding, ...]
    flights: tuple[Row, ...]
    shares: dict[str, float]
    overrides: tuple[str, ...] = ()  # `mending` finds these, and says so in `advice`
    advice: str = ""

    def to_tree(self) -> Tree:
        """The content of audit.json."""
        findings = [
            {"check": one.check, "severity": one.severity, "message": one.message} for one in self.findings
        ]
        return plain(replace(self, findings=())) | {"findings": findings}


def examine(
    design: RewardConfig, samples: Sequence[sample_flights.Sample], exam: Exam, gamma: float
) -> Report:
    audit = _Audit(design, samples, exam, gamma)
    findings: list[Finding] = []
    for check in (audit.crashing, audit.ranking, audit.balance, audit.boundary):
        found = list(check())  # a check's last finding is shown only if it has no other
        findings += found[:-1] or found
    passed = all(finding.severity != "serious" for finding in findings)
    shares = {name: swing / (audit.swing or 1.0) for name, swing in audit.swings.items()}
    return Report(design.name, gamma, passed, tuple(findings), tuple(audit.rows.values()), shares)


def _fault(check: Check, text: str, hint: RewardConfig, *, serious: bool) -> Finding:
    return Finding(check, "serious" if serious else "warning", f"{text}.", hint)


class _Audit:
    def __init__(
        self, design: RewardConfig, samples: Sequence[sample_flights.Sample], exam: Exam, gamma: float
    ) -> None:
        self.whole, self.exam, self.gamma = design, exam, gamma
        self.design = design = design.without_potentials()  # potentials cannot change the best policy
        self.earned = {one.kind: [Earnings.of(flight, design) for flight in one.flights] for one in samples}
        self.typical = [sample.kind for sample in samples if sample.typical]
        self.rows = {kind: self._row(kind, flights) for kind, flights in self.earned.items()}
        # A constant teaches nothing, so a term's weight in learning is how far it moves from its best.
        learning = [sample_flights.CLUMSY] if sample_flights.CLUMSY in self.earned else self.typical
        self.learning = [one for kind in learning for one in self.earned[kind]]
        everything = [one for flights in self.earned.values() for one in flights]
        self.swings: dict[str, float] = {}
        for name in [name for name, term in design.terms.items() if term.kind != "terminal"]:
            best = max(one.terms[name].max() for one in everything)
            usual = np.concatenate([one.terms[name] for one in self.learning]).mean()
            self.swings[name] = float(best - usual)
        self.swing = sum(self.swings.values())

    def _row(self, kind: str, flights: Sequence[Earnings]) -> Row:
        return Row(
            kind,
            all(score(one.flight, self.exam).succeeded for one in flights),
            float(np.mean([one.running.mean() for one in flights])),
            float(np.mean([one.discounted(self.gamma) for one in flights])),
            float(np.mean([one.if_it_dived(self.design, self.gamma)[0] for one in flights])),
        )

    def crashing(self) -> Iterator[Finding]:
        rows = [self.rows[kind] for kind in self.typical]
        worst = min(rows, key=lambda row: row.discounted_return - row.return_if_it_dived)
        numbers = (
            f"at a discount of {self.gamma:.4g}, flying on ({worst.kind}) returns "
            f"{worst.discounted_return:.4g} and diving at once returns {worst.return_if_it_dived:.4g}"
        )
        paying = [row for row in rows if row.return_if_it_dived >= row.discounted_return]
        lead = worst.discounted_return - worst.return_if_it_dived
        if paying or lead < TIE * abs(worst.discounted_return):
            hint = hints.crash_costing_more(self.whole, 1.5 * self._terminal_shortfall(worst))
            text = "Crashing pays" if lead < 0 else "Crashing costs almost nothing"
            yield _fault("crashing", f"{text}: {numbers}", hint, serious=len(paying) >= len(rows) / 2)
        yield Finding("crashing", "ok", f"Crashing does not pay: {numbers}.")

    def _terminal_shortfall(self, row: Row) -> float:
        """Returns how much more a crash must cost for the dive to lose, given that later crashes pay too."""
        now = [one.if_it_dived(self.design, self.gamma)[1] for one in self.earned[row.kind]]
        later = [one.ended * self.gamma ** len(one.reward) for one in self.earned[row.kind]]
        shortfall = max(row.return_if_it_dived - row.discounted_return, TIE * abs(row.discounted_return))
        return shortfall / max(float(np.mean(np.subtract(now, later))), 0.05)

    def ranking(self) -> Iterator[Finding]:
        passing = [row for row in self.rows.values() if row.passes_exam]
        failing = [row for row in self.rows.values() if not row.passes_exam]
        faint = FAINT_PULL * self.swing
        best = max(passing, key=lambda row: row.reward_per_step, default=None)
        for row in failing if best else ():
            assert best is not None
            lead = best.reward_per_step - row.reward_per_step
            if any(one.ended for one in self.earned[row.kind]) or lead > faint:
                continue  # `crashing` checks whether a crash pays
            numbers = (
                f"{row.kind} fails the exam, yet earns {row.reward_per_step:.4g} a step against "
                f"{best.reward_per_step:.4g} for {best.kind}"
            )
            if lead < -faint:
                hint = hints.weighed(self.whole, self._favouring(row.kind, best.kind), 0)
                yield _fault("ranking", f"The reward prefers failure: {numbers}", hint, serious=True)
            else:
                errors = {sample_flights.SPIN: hints.SPIN, sample_flights.OFF_HEIGHT: hints.HEIGHT}
                hint = hints.caring_more(self.whole, errors.get(row.kind, hints.POSITION), self.swing)
                # Between floor and ceiling a policy holds its height anyway, but nothing else stops these.
                serious = row.kind in (sample_flights.OFF_CENTRE, sample_flights.SPIN)
                yield _fault("ranking", f"The reward hardly cares: {numbers}", hint, serious=serious)
        pairs = [good.discounted_return > bad.discounted_return for good in passing for bad in failing]
        if not pairs:
            text = "These flights all pass the exam or all fail it, so they cannot test the ranking."
            yield Finding("ranking", "warning", text)
        agreed = f"{sum(pairs)} of {len(pairs)} pairs of a passing and a failing flight"
        yield Finding("ranking", "ok", f"The reward agrees with the exam on {agreed}.")

    def _favouring(self, kind: str, over: str) -> str:
        def mean(name: str, of: str) -> float:
            return float(np.mean([one.terms[name].mean() for one in self.earned[of]]))

        return max(self.swings, key=lambda name: mean(name, kind) - mean(name, over))

    def balance(self) -> Iterator[Finding]:
        if self.swing <= 1e-9 * max(abs(row.reward_per_step) for row in self.rows.values()):
            hint = hints.caring_more(self.whole, hints.POSITION, 0)
            yield _fault("balance", "No term varies in flight, so only crashes teach", hint, serious=True)
            return
        if (floor := self.design.at_least) is not None:
            clipped = float(np.mean(np.concatenate([one.running for one in self.learning]) <= floor + 1e-9))
            if clipped > MOSTLY_CLIPPED:
                text = f"reward.at_least hides {clipped:.0%} of the steps that learning starts from"
                yield _fault("balance", text, replace(self.whole, at_least=None), serious=True)
        shares = {name: swing / self.swing for name, swing in self.swings.items()}
        largest = max(shares, key=lambda name: shares[name])
        if shares[largest] > DROWNING:
            text = f"{largest} drowns the others: it is {shares[largest]:.0%} of what varies"
            hint = hints.weighed(self.whole, largest, self.design.terms[largest].weight / 3)
            yield _fault("balance", text, hint, serious=False)
        for name, share in shares.items():
            term = self.design.terms[name]
            constant = term.kind == "bonus" and share < 1e-9  # an alive bonus works through the ending
            if term.weight > 0 and share < NO_EFFECT and not constant and term.function != PROXIMITY:
                text = f"{name} is too weak to matter: {share:.2%} of what varies"
                hint = hints.weighed(self.whole, name, 10 * term.weight)
                yield _fault("balance", text, hint, serious=False)
        text = f"No term drowns the others: the largest, {largest}, is {shares[largest]:.0%} of what varies."
        yield Finding("balance", "ok", text)

    def boundary(self) -> Iterator[Finding]:
        boundary, design = self.design.boundary, self.design
        names = [name for name, term in design.terms.items() if term.function == PROXIMITY and term.weight]
        name = next(iter(names), None)
        if name is None:
            yield Finding("boundary", "ok", "It has no boundary penalty.")
            return
        ratio = design.terms[name].params.get("margin_ratio") or boundary.margin_ratio
        column = self._hovering_column()
        at_target = len(column.state) // 2
        if (cover := terms.boundary_proximity(column, boundary, ratio)[at_target]) > 0:
            best_m = abs(column.position_error[compute_reward(column, self.design).reward.argmax(), 2])
            text = f"The boundary penalty covers the target, at {cover:.0%} of its full value"
            moved = best_m > self.exam.max_altitude_rms_m
            text += f", and the reward peaks {best_m:.2f} m from the target's height" * bool(moved)
            yield _fault(
                "boundary", text, hints.with_margin(self.whole, name, ratio / 2), serious=bool(moved)
            )
        margin_m = boundary.limit_m * ratio
        fastest = [np.hypot(*one.flight.states.velocity[:, :2].T).max() for one in self.learning]
        speed = float(np.median(fastest))
        warning_s = margin_m / max(speed, 0.01)
        numbers = (
            f"it begins {margin_m:.2f} m from the side, which is {warning_s:.2f} s at the {speed:.1f} m/s "
            "that these flights reach"
        )
        if warning_s < REACTION_S:
            text = f"The boundary penalty starts too late to act on: {numbers}"
            hint = hints.with_margin(self.whole, name, min(2 * ratio, 1))
            yield _fault("boundary", text, hint, serious=False)
        yield Finding("boundary", "ok", f"The boundary penalty leaves the target clear, and {numbers}.")

    def _hovering_column(self) -> Step:
        """Returns a column of perfect hovers at different heights, with the middle one at the target."""
        flight = self.learning[0].flight
        north, east, altitude_m = flight.target
        heights = altitude_m + np.linspace(-1.5, 1.5, 61)
        zero, still = np.zeros(len(heights)), np.zeros((len(heights), 3))
        position = np.stack([zero + north, zero + east, -heights], axis=1)
        state = FlightState(zero, position, still, nose_up(zero), still, heights, zero > 0)
        return Step.start(state, flight.target, flight.actions[0], centre=flight.centre)

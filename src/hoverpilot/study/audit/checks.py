"""Finds what is wrong with a reward design from what it pays for flights, before any training."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from hoverpilot.flight import FlightState
from hoverpilot.flight.frames import nose_up
from hoverpilot.study.audit import sample_flights
from hoverpilot.study.audit.returns import Earnings
from hoverpilot.study.exam.rules import Exam
from hoverpilot.study.exam.scores import score
from hoverpilot.task import RewardConfig, Step, compute_reward, terms
from hoverpilot.task.reward import TERMINAL

# As shares of what all the terms together move by in typical flights:
DROWNING = 0.85
NO_EFFECT = 0.005
FAINT_PULL = 0.02
REACTION_S = 0.25
PROXIMITY = "boundary_proximity_penalty"


@dataclass(frozen=True)
class Finding:
    check: Literal["crashing", "ranking", "balance", "boundary"]
    severity: Literal["ok", "warning", "serious"]
    message: str
    key: str | None = None  # the setting to change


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


def examine(
    design: RewardConfig, samples: Sequence[sample_flights.Sample], exam: Exam, gamma: float
) -> Report:
    audit = _Audit(design, samples, exam, gamma)
    findings: list[Finding] = []
    for check in (audit.crashing, audit.ranking, audit.balance, audit.boundary):
        found = list(check())  # each ends with what to say if nothing is wrong
        findings += found[:-1] or found
    passed = all(finding.severity != "serious" for finding in findings)
    shares = {name: swing / (audit.swing or 1.0) for name, swing in audit.swings.items()}
    return Report(design.name, gamma, passed, tuple(findings), tuple(audit.rows.values()), shares)


def _weight(term: str) -> str:
    return f"reward.terms.{term}.weight"


class _Audit:
    def __init__(
        self, design: RewardConfig, samples: Sequence[sample_flights.Sample], exam: Exam, gamma: float
    ) -> None:
        self.design, self.exam, self.gamma = design, exam, gamma
        self.earned = {
            sample.kind: [Earnings.of(flight, design) for flight in sample.flights] for sample in samples
        }
        self.typical = [sample.kind for sample in samples if sample.typical]
        self.rows = {kind: self._row(kind, flights) for kind, flights in self.earned.items()}
        # A constant teaches nothing, so a term's weight in learning is how far it moves from its best.
        learning = [sample_flights.CLUMSY] if sample_flights.CLUMSY in self.earned else self.typical
        self.learning = [one for kind in learning for one in self.earned[kind]]
        everything = [one for flights in self.earned.values() for one in flights]
        self.swings = {
            name: float(
                max(one.terms[name].max() for one in everything)
                - np.concatenate([one.terms[name] for one in self.learning]).mean()
            )
            for name in design.terms
            if name != TERMINAL
        }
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
            f"at a discount of {self.gamma:g}, flying on ({worst.kind}) returns "
            f"{worst.discounted_return:.4g} "
            f"and diving at once returns {worst.return_if_it_dived:.4g}"
        )
        paying = [row for row in rows if row.return_if_it_dived >= row.discounted_return]
        if paying:
            enough = self.design.terms[TERMINAL].weight - 1.5 * self._terminal_shortfall(worst)
            yield Finding(
                "crashing",
                "serious" if len(paying) >= len(rows) / 2 else "warning",
                f"Crashing pays: {numbers}. Set {_weight(TERMINAL)} to about {enough:.3g}, cap the "
                "penalties, or add an alive bonus.",
                _weight(TERMINAL),
            )
        yield Finding("crashing", "ok", f"Crashing does not pay: {numbers}.")

    def _terminal_shortfall(self, row: Row) -> float:
        """How much more a crash must cost for the dive to lose. A later crash pays it too, discounted."""
        leverage = np.mean(
            [
                one.if_it_dived(self.design, self.gamma)[1] - one.ended * self.gamma ** len(one.reward)
                for one in self.earned[row.kind]
            ]
        )
        return max(row.return_if_it_dived - row.discounted_return, 0.01 * abs(row.discounted_return)) / max(
            float(leverage), 0.05
        )

    def ranking(self) -> Iterator[Finding]:
        passing = [row for row in self.rows.values() if row.passes_exam]
        failing = [row for row in self.rows.values() if not row.passes_exam]
        faint = FAINT_PULL * self.swing
        best = max(passing, key=lambda row: row.reward_per_step, default=None)
        for row in failing if best else ():
            assert best is not None
            lead = best.reward_per_step - row.reward_per_step
            if any(one.ended for one in self.earned[row.kind]) or lead > faint:
                continue  # whether a crash pays is the first check's business
            numbers = (
                f"{row.kind} fails the exam, yet earns {row.reward_per_step:.4g} a step against "
                f"{best.reward_per_step:.4g} for {best.kind}"
            )
            if lead < -faint:
                key = _weight(self._favouring(row.kind, best.kind))
                yield Finding(
                    "ranking", "serious", f"The reward prefers failure: {numbers}. Look at {key}.", key
                )
            else:
                key = _weight(
                    {sample_flights.SPIN: "spin_penalty", sample_flights.OFF_HEIGHT: "altitude_penalty"}.get(
                        row.kind, "position_penalty"
                    )
                )
                # Between floor and ceiling a policy holds its height anyway, but nothing else brings it home.
                lost = row.kind == sample_flights.OFF_CENTRE
                yield Finding(
                    "ranking",
                    "serious" if lost else "warning",
                    f"The reward hardly cares: {numbers}. Add or raise {key}.",
                    key,
                )
        pairs = [good.discounted_return > bad.discounted_return for good in passing for bad in failing]
        if not pairs:
            yield Finding(
                "ranking",
                "warning",
                "These flights all pass the exam or all fail it, so they cannot test the ranking.",
            )
        yield Finding(
            "ranking",
            "ok",
            f"The reward agrees with the exam on {sum(pairs)} of {len(pairs)} pairs of a passing and a "
            "failing flight.",
        )

    def _favouring(self, kind: str, over: str) -> str:
        def mean(name: str, of: str) -> float:
            return float(np.mean([one.terms[name].mean() for one in self.earned[of]]))

        return max(self.swings, key=lambda name: mean(name, kind) - mean(name, over))

    def balance(self) -> Iterator[Finding]:
        if self.swing <= 1e-9 * max(abs(row.reward_per_step) for row in self.rows.values()):
            key = _weight("position_penalty")
            yield Finding(
                "balance",
                "serious",
                f"No term varies in flight, so only crashes teach anything. Raise {key}.",
                key,
            )
        shares = {name: swing / (self.swing or 1.0) for name, swing in self.swings.items()}
        largest = max(shares, key=lambda name: shares[name])
        if shares[largest] > DROWNING:
            text = (
                f"{largest} drowns the others: it is {shares[largest]:.0%} of what varies. Lower "
                f"{_weight(largest)}, or cap it."
            )
            yield Finding("balance", "warning", text, _weight(largest))
        for name, share in shares.items():
            term = self.design.terms[name]
            constant = term.kind == "bonus" and share < 1e-9  # an alive bonus works through the ending
            if term.weight > 0 and share < NO_EFFECT and not constant and name != PROXIMITY:
                text = (
                    f"{name} is too weak to matter: {share:.2%} of what varies. Raise {_weight(name)} or "
                    "its cap, or set it to 0."
                )
                yield Finding("balance", "warning", text, _weight(name))
        yield Finding(
            "balance",
            "ok",
            f"No term drowns the others: the largest, {largest}, is {shares[largest]:.0%} of what varies.",
        )

    def boundary(self) -> Iterator[Finding]:
        boundary, key = self.design.boundary, "env.boundary.margin_ratio"
        if self.design.terms[PROXIMITY].weight == 0:
            yield Finding("boundary", "ok", "The boundary penalty is switched off.")
            return
        column = self._hovering_column()
        at_target = len(column.state) // 2
        if (cover := terms.boundary_proximity(column, boundary)[at_target]) > 0:
            best_m = abs(column.position_error[compute_reward(column, self.design).reward.argmax(), 2])
            text = f"The boundary penalty covers the target, at {cover:.0%} of its full value"
            moved = best_m > self.exam.max_altitude_rms_m
            text += f", and the reward peaks {best_m:.2f} m from the target's height" * bool(moved)
            yield Finding("boundary", "serious" if moved else "warning", f"{text}. Lower {key}.", key)
        margin_m = boundary.limit_m * boundary.margin_ratio
        speed = float(
            np.median([np.hypot(*one.flight.states.velocity[:, :2].T).max() for one in self.learning])
        )
        warning_s = margin_m / max(speed, 0.01)
        numbers = (
            f"it begins {margin_m:.2f} m from the side, which is {warning_s:.2f} s at the {speed:.1f} m/s "
            "that these flights reach"
        )
        if warning_s < REACTION_S:
            yield Finding(
                "boundary",
                "warning",
                f"The boundary penalty starts too late to act on: {numbers}. Raise {key}.",
                key,
            )
        yield Finding("boundary", "ok", f"The boundary penalty leaves the target clear, and {numbers}.")

    def _hovering_column(self) -> Step:
        """Perfect hovers above and below the target, which is the middle one."""
        flight = self.learning[0].flight
        north, east, altitude_m = flight.target
        heights = altitude_m + np.linspace(-1.5, 1.5, 61)
        zero, still = np.zeros(len(heights)), np.zeros((len(heights), 3))
        position = np.stack([zero + north, zero + east, -heights], axis=1)
        state = FlightState(zero, position, still, nose_up(zero), still, heights, zero > 0)
        return Step.start(state, flight.target, flight.actions[0], centre=flight.centre)

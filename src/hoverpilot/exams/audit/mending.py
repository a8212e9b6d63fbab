"""Finds one set of overrides that mends what an audit found, by trying its hints and auditing again."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from hoverpilot.common import shell
from hoverpilot.exams.audit.checks import Report
from hoverpilot.task import RewardConfig

MOST_AUDITS = 30
NO_REMEDY = "No weights that the audit tried can mend this design. Change what its terms measure."


def with_advice(report: Report, design: RewardConfig, audit: Callable[[RewardConfig], Report]) -> Report:
    """The report of `design`, with the overrides that leave the fewest findings and no serious one."""
    tried, waiting = [(design, report)], [(design, report)]
    while waiting and len(tried) < MOST_AUDITS and any(min(_faults(found) for _, found in tried)):
        waiting.sort(key=lambda pair: _faults(pair[1]))
        _, found = waiting.pop(0)
        for finding in found.findings:
            is_worth_trying = finding.severity == "serious" or found.passed
            if is_worth_trying and finding.hint and all(finding.hint != other for other, _ in tried):
                tried.append((finding.hint, audit(finding.hint)))
                waiting.insert(0, tried[-1])
    mended, found = min(tried, key=lambda pair: _faults(pair[1]))
    if not found.passed:
        return replace(report, advice=NO_REMEDY)
    if not (overrides := tuple(_overrides(design, mended))):
        return report
    outcome = "passes with a warning" if any(_faults(found)) else "finds nothing"
    advice = f"The audit {outcome} once you add: {shell.join(*overrides)}"
    return replace(report, overrides=overrides, advice=advice)


def _faults(report: Report) -> tuple[int, int]:
    severities = [finding.severity for finding in report.findings]
    return severities.count("serious"), severities.count("warning")


def _overrides(design: RewardConfig, mended: RewardConfig) -> Iterator[str]:
    if mended.at_least != design.at_least:
        yield "reward.at_least=null"
    for name, term in mended.terms.items():
        key, before = f"reward.terms.{name}", design.terms.get(name)
        if before is None:
            parts = f"function:{term.function},cap:{term.cap:g}" if term.function else f"kind:{term.kind}"
            yield f"+{key}={{{parts},weight:{term.weight:g}}}"
            continue
        if term.weight != before.weight:
            yield f"{key}.weight={term.weight:g}"
        if term.width != before.width:
            yield f"{key}.width={term.width:g}"
        if term.ramp != before.ramp:
            yield f"{key}.ramp=null"
        if term.params != before.params:
            yield f"{key}.params.margin_ratio={term.params['margin_ratio']:g}"

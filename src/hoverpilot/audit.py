"""Check a reward design in seconds, with no training.

  hoverpilot audit reward=naive
  hoverpilot audit reward=mine --config-dir my_conf algo=sac
  hoverpilot audit flights=DIR reward.terms.position_penalty.weight=2

It scores good and bad flights under the design, and says whether crashing pays, whether it ranks
flights as the exam does, whether a term drowns or is lost, and whether the boundary penalty is in
the right place. It ends with overrides that it has checked to mend its findings. The exit status is 1
if a finding is serious.
"""

import textwrap

from hoverpilot import cli
from hoverpilot.common import run_folder
from hoverpilot.errors import NotPassed
from hoverpilot.jobs import audit
from hoverpilot.reports import terminal

_WRAPPER = textwrap.TextWrapper(100, "", " " * 9, break_long_words=False, break_on_hyphens=False)


def run(plan: audit.Audit) -> None:
    report = audit.run(plan)
    rows = []
    for row in sorted(report.flights, key=lambda row: -row.discounted_return):
        paid = row.reward_per_step, row.discounted_return, row.return_if_it_dived
        rows.append((row.kind, "pass" if row.passes_exam else "fail", *(f"{one:.4g}" for one in paid)))
    header = ("Flight", "Exam", "Reward a step", "Discounted return", "If it dived")
    terminal.table(f"What reward={report.design} pays", header, rows)
    for finding in report.findings:
        print(_WRAPPER.fill(f"{finding.severity:<8} {finding.message}"))
    numbers = f"The numbers are in {plan.out / run_folder.AUDIT}."
    print(f"\n{report.advice}\n" if report.advice else "")
    if not report.passed:
        raise NotPassed(f"{report.design} fails the audit. {numbers}")
    print(f"{report.design} passes the audit. {numbers}")


COMMAND = cli.Command(audit.Audit, run)


if __name__ == "__main__":
    cli.main("audit")

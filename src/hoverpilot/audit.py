"""Check a reward design in seconds, with no training.

  hoverpilot audit reward=naive
  hoverpilot audit reward=mine --config-dir my_conf algo=sac
  hoverpilot audit flights=DIR reward.terms.position_penalty.weight=2

It scores good and bad flights under the design, and says whether crashing pays, whether it ranks
flights as the exam does, whether a term drowns or is lost, and whether the boundary penalty is in
the right place. The exit status is 1 if a finding is serious.
"""

import sys
import textwrap

from hoverpilot import cli
from hoverpilot.cli import terminal
from hoverpilot.common import run_folder
from hoverpilot.config import plans
from hoverpilot.errors import NotPassed


def run(plan: plans.Audit) -> None:
    from hoverpilot.work.audit import audit

    report = audit(plan)
    terminal.table(
        f"What reward={report.design} pays",
        ("Flight", "Exam", "Reward a step", "Discounted return", "If it dived"),
        [
            (
                row.kind,
                "pass" if row.passes_exam else "fail",
                f"{row.reward_per_step:.3f}",
                f"{row.discounted_return:.1f}",
                f"{row.return_if_it_dived:.1f}",
            )
            for row in sorted(report.flights, key=lambda row: -row.discounted_return)
        ],
    )
    for finding in report.findings:
        print(textwrap.fill(f"{finding.severity:<8} {finding.message}", 100, subsequent_indent=" " * 9))
    numbers = f"The numbers are in {plan.out / run_folder.AUDIT}."
    print()
    if not report.passed:
        raise NotPassed(f"{report.design} fails the audit. {numbers}")
    print(f"{report.design} passes the audit. {numbers}")


COMMAND = cli.Command("audit", __doc__, run, [run_folder.AUDIT])

if __name__ == "__main__":
    sys.exit(cli.run(COMMAND, sys.argv[1:]))

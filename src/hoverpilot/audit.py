"""Check a reward design in seconds, with no training.

  hoverpilot audit reward=naive
  hoverpilot audit reward=mine --config-dir my_conf algo=sac
  hoverpilot audit flights=DIR reward.terms.position_penalty.weight=2

It scores good and bad flights under the design, and says whether crashing pays, whether it ranks
flights as the exam does, whether a term drowns or is lost, and whether the boundary penalty is in
the right place. The exit status is 1 if a finding is serious.
"""

import textwrap
from pathlib import Path

from hoverpilot import cli, schema, terminal
from hoverpilot.errors import FormatError
from hoverpilot.files import write_json
from hoverpilot.study import runs
from hoverpilot.values import plain

Config = schema.Audit
WRITES = (runs.AUDIT,)


def run(settings: Config, out: Path) -> int:
    from hoverpilot.flight.logs import load_flights
    from hoverpilot.study import audit, bank

    if settings.flights is None:
        samples = bank.fly(
            settings.task,
            settings.exam,
            settings.pid,
            settings.seed,
            action_repeat=settings.algo.action_repeat,
        )
    elif not (samples := bank.sort_own(load_flights(settings.flights))):
        raise FormatError(f"The flights in {settings.flights} have no steps to score.")
    report = audit.examine(settings.reward, samples, settings.exam, settings.algo.gamma)
    write_json(out / runs.AUDIT, plain(report))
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
    print(
        f"\n{report.design} {'passes' if report.passed else 'fails'} the audit. The numbers are in "
        f"{out / runs.AUDIT}."
    )
    return 0 if report.passed else 1


if __name__ == "__main__":
    cli.main("audit")

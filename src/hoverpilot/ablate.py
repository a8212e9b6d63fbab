"""Find what each term of a reward is worth, by training without it.

  hoverpilot ablate reward=classic                                  until each term is settled
  hoverpilot ablate reward=classic seeds=5                          each term off in turn, on five seeds
  hoverpilot ablate reward=classic "vary=[position_penalty.weight]"  each key at several levels
  hoverpilot ablate resume=DIR max_runs=200                         more runs; nothing finished trains again

Beside report.html, it writes runs.csv, effects.csv, table.tex, figures/ and reward/smallest.yaml.
Also: levels= margin= and any key of `train`.
"""

from hoverpilot import cli
from hoverpilot.studies.ablation import ablating
from hoverpilot.studies.ablation.plan import Ablate

COMMAND = cli.Command(Ablate, ablating.run)


if __name__ == "__main__":
    cli.main("ablate")

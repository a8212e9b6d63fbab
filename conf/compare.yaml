defaults:
  - base
  - _self_

runs: ???
rank_by: null  # scorecard, an exam such as recovery, or emulator/calm; default: the scorecard, if every run has one
experiment: hoverpilot

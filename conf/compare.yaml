defaults:
  - base
  - _self_

runs: ???
rank_by: null  # scorecard, an exam such as recovery, or emulator/calm; default: the scorecard, if every run has one
baseline: null  # a design to compare the others with; default: the leader
margin: 3       # designs within this many points of each other count as the same
experiment: hoverpilot

defaults:
  - base
  - _self_

runs: ???
experiment: hoverpilot

defaults:
  - base
  - env: default
  - routine: hold
  - reward: balanced
  - algo: ppo
  - aircraft: trainer
  - exam: calm
  - pid: default
  - _self_

flights: null  # your own, in place of the twin's
aircraft_file: null
seed: 0

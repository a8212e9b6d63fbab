defaults:
  - base
  - env: default
  - names/routine
  - routine: hold
  - names/reward
  - reward: balanced
  - algo: ppo
  - aircraft: trainer
  - exam: calm
  - pid: default
  - _self_
  - optional from_files/audit: found

flights: null  # your own, in place of the twin's
aircraft_file: null
seed: 0

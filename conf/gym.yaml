# What gymnasium.make composes.
defaults:
  - commands/shared
  - env: default
  - names/routine
  - routine: hold
  - names/reward
  - reward: balanced
  - aircraft: trainer
  - _self_
  - optional from_files/gym: found

aircraft_file: null
hydra:
  job: {name: hoverpilot}

# What gymnasium.make composes.
defaults:
  - env: default
  - routine: hold
  - reward: balanced
  - aircraft: trainer
  - _self_

aircraft_file: null
hydra:
  job: {name: hoverpilot}

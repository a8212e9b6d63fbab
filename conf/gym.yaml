# What gymnasium.make composes.
defaults:
  - task
  - _self_
  - env/observation: classic
  - env: default
  - routine: hold
  - reward: balanced
  - aircraft: trainer
  - optional from_files/gym: found

aircraft_file: null
env:
  conditions:
    disturbance: {wind_m_s: [0, 2], extra_delay_s: [0, 0.05], jitter_s: 0.015}
hydra:
  job: {name: hoverpilot}

reward:
  name: ${hydra:runtime.choices.reward}
routine:
  name: ${hydra:runtime.choices.routine}

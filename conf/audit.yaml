defaults:
  - base
  - task
  - _self_
  - env/observation: classic
  - env: default
  - routine: hold
  - reward: precise
  - algo: ppo
  - regime: twin
  - aircraft: trainer
  - exam: calm
  - pid: default
  - optional from_files/audit: found

flights: null  # a folder of your own flights to score, in place of the scripted ones
aircraft_file: null  # an aircraft.yaml from `identify`, in place of aircraft=
seed: 0  # seeds every random draw

reward:
  name: ${hydra:runtime.choices.reward}
routine:
  name: ${hydra:runtime.choices.routine}
exam:
  name: ${hydra:runtime.choices.exam}

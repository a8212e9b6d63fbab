defaults:
  - base
  - commands/shared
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

flights: null  # a folder of your own flights to score, in place of the scripted ones
aircraft_file: null  # an aircraft.yaml from `identify`, in place of aircraft=
seed: 0  # seeds every random draw

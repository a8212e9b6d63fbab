defaults:
  - base
  - task
  - _self_
  - env/observation: classic
  - env: still
  - simulator: emulator
  - aircraft: trainer  # the pilot is told nothing of it
  - optional from_files/collect: found

seconds: 120  # how long to fly, counting only time in the air
aircraft_file: null  # an aircraft.yaml from `identify`, in place of aircraft=
seed: 0  # seeds every random draw

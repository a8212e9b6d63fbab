defaults:
  - base
  - env: still
  - simulator: emulator
  - aircraft: trainer  # the pilot is told nothing of it
  - _self_
  - optional from_files/collect: found

seconds: 120         # in the air
aircraft_file: null
seed: 0

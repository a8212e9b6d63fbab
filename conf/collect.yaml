defaults:
  - base
  - env: default
  - env/conditions/still
  - simulator: emulator
  - aircraft: trainer  # flown only by simulator=twin; the pilot is told nothing of it
  - pid: default
  - _self_

seconds: 120         # in the air
aircraft_file: null
seed: 0

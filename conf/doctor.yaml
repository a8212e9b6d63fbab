defaults:
  - base
  - env: default
  - simulator: realflight
  - aircraft: trainer
  - pid: default
  - _self_

probe: false   # also hover, stirring the sticks, and crash once
listen_s: 0.3
probe_s: 6
aircraft_file: null
seed: 0

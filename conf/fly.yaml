defaults:
  - base
  - env: default
  - simulator: realflight
  - aircraft: trainer
  - pid: default
  - _self_

policy: ???
aircraft_file: null
seconds: null        # in the air; default: until Ctrl-C
seed: 0

env:
  episode_s: null

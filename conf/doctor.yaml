defaults:
  - base
  - env: default
  - simulator: realflight
  - aircraft: trainer
  - _self_
  - optional from_files/doctor: found

probe: false   # also hover, with pulses on the sticks, and crash once
listen_s: 0.3
probe_s: 6     # and twice that with pulses on channels 5 to 12, and 18 s more if one of them seems to act
aircraft_file: null
seed: 0

defaults:
  - base
  - task
  - _self_
  - env/observation: classic
  - env: default
  - simulator: realflight
  - aircraft: trainer
  - optional from_files/doctor: found

probe: false  # also hover with pulses on the sticks, and crash once
listen_s: 0.3  # seconds to listen to the Link
probe_s: 6  # seconds of pulses on the sticks; channels 5 to 12 get twice that, and 18 s more if one seems to act
aircraft_file: null  # an aircraft.yaml from `identify`, in place of aircraft=
seed: 0  # seeds every random draw

defaults:
  - base
  - simulator: emulator
  - aircraft: trainer
  - _self_
  - optional from_files/emulate: found

host: 127.0.0.1
port: 18083    # 0 takes a free one
aircraft_file: null
seed: 0

simulator:
  clock: realtime

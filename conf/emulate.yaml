defaults:
  - base
  - simulator: emulator
  - _self_

host: 127.0.0.1
port: 18083    # 0 takes a free one
seed: 0

simulator:
  clock: realtime

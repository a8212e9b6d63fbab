defaults:
  - base
  - simulator: emulator
  - aircraft: trainer
  - _self_
  - optional from_files/emulate: found

host: 127.0.0.1  # the address to listen on; anything but loopback opens it to the network
port: 18083  # the port to listen on; 0 takes a free one
aircraft_file: null  # an aircraft.yaml from `identify`, in place of aircraft=
seed: 0  # seeds every random draw

simulator:
  clock: realtime  # follow the wall clock, as RealFlight does

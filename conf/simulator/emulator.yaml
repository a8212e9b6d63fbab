# The RealFlight env, over a socket, against our own Link server.
name: emulator
timeout_s: 1.0    # for one request
physics: twin     # or jsbsim
# twin: trainer, foamy, any or an aircraft file; null flies `aircraft`, but a fit is never examined against itself.
# jsbsim: sport, park, biplane, profile, pattern, giant, indoor, heavy, or a file like those.
airframe: ${preset:{jsbsim:sport, fitted_aircraft:trainer, default:null}}
clock: lockstep   # one 8 ms frame for each ExchangeData; or realtime
transmitter: []   # a script for the user's sticks, such as [{seconds: 2, sticks: [0, 0, 0.5, 0]}]; the last stay

quirks:
  # The trainer
  cold_motor: true                # each spawn begins with the propeller stopped
  floor: stands                   # the tail rests on it; or `breaks`, where a wreck rests that high; or `low`, a wreck at 0.2 m
  floor_clearance_m: 0.64         # how far under the spawn it `stands` or `breaks`
  reset_aircraft: honoured        # or ignored
  reset_delay_s: 2.0              # how long a wreck lies there
  reset_drops_controller: false
  sliding_wreck: false
  spawn_above_wreck: false
  enabled_controls: [aileron, elevator, throttle, rudder]  # with fewer, it holds the rest and never resets

  # The replies
  flags_stuck: false              # damage, engine, ground and reset button all stay false
  flickering_lock: false
  eight_channels: false
  three_digit_exponents: false
  split_replies: false
  stale_injection: false          # as a killed client leaves it

  # Time
  repeated_times: 0.0             # share of lockstep replies that repeat; in real time it just happens
  uneven_frames: false            # 4 to 12 ms, and one in a hundred takes 60
  latency_s: 0.0
  speed_multiplier: 1.0

  # Mishaps: the mean physics time between two of a kind. Each lasts outage_s of wall time.
  pause_every_s: null
  restart_every_s: null
  drop_every_s: null
  hang_every_s: null
  outage_s: 1.5

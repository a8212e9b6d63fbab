# The RealFlight env, over a socket, against our own Link server.
name: emulator
timeout_s: 1.0    # for one request
physics: twin     # or jsbsim
# twin: trainer, foamy, any or an aircraft file; null flies `aircraft`, but a fit is never examined against itself.
# jsbsim: sport, park, biplane, profile, pattern, giant, indoor, heavy, or a file like those.
airframe: ${preset:{jsbsim:sport, fitted_aircraft:trainer, default:null}}
clock: lockstep   # one frame for each ExchangeData; or realtime
# A script for the user's radio, such as [{seconds: 2, sticks: [0, 0, 0.5, 0], switches_on: [7]}]. The last entry stays.
transmitter: []
# Free flight with no cylinder, from {height_m: 50, velocity_m_s: [12, 0, 0], attitude_deg: [180, 0, 0], rates_deg_s: [0, 0, 0]}.
# The velocity is north, east and down, and the attitude is roll, pitch and heading.
start: null
# Receiver channels 5 to 12: a constant from 0 to 1, or a copy of a stick, such as aileron or -aileron.
channels: {ch5: 0.5, ch6: 0.5, ch7: 0.5, ch8: 0.5, ch9: 0.5, ch10: 0.5, ch11: 0.5, ch12: 0.5}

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

  # The model
  second_aileron: null            # the channel, 5 to 12, of the left aileron; negative if its servo is reversed
  battery_s: null                 # how long a battery lasts; thrust fades in its last quarter

  # The replies
  flags_stuck: false              # damage, engine, ground and reset button all stay false
  flickering_lock: false
  eight_channels: false
  three_digit_exponents: false
  split_replies: false
  stale_injection: false          # as a killed client leaves it

  # Time
  frame_rate_hz: 125
  reset_gap_s: 0.0                # the frame after a reset takes this long; RealFlight's takes up to 0.045
  repeated_times: 0.0             # share of lockstep replies that repeat; in real time it just happens
  uneven_frames: false            # half to 1.5 times as long, and one in a hundred takes 60 ms
  latency_s: 0.0
  speed_multiplier: 1.0

  # Mishaps: the mean physics time between two of a kind. Each lasts outage_s of wall time.
  pause_every_s: null
  restart_every_s: null
  drop_every_s: null
  hang_every_s: null
  outage_s: 1.5

# The RealFlight env, over a socket, against our own Link server.
name: emulator  # set by simulator=
timeout_s: 1.0  # how long to wait for one reply
physics: twin  # twin, jsbsim, or a module:function that returns a simulator of your own
# With physics=twin: a name in conf/aircraft/ or an aircraft file; null flies aircraft=, or `trainer` in place of a fit.
# With jsbsim: a name in the docs' table of airframes, or a file like those; null flies `sport`.
airframe: null
clock: lockstep  # lockstep advances one frame for each exchange; realtime follows the wall clock
speed: null  # 0.5 is slow motion at half speed, in real time or in the view
# A script for the user's radio, such as [{seconds: 2, sticks: [0, 0, 0.5, 0], switches_on: [7]}]. The last entry stays.
# Channel 5 carries the aileron, and the others rest at 0.5, unless the script has a switch on them.
transmitter: []
# Free flight with no cylinder, from {height_m: 50, velocity_m_s: [12, 0, 0], attitude_deg: [180, 0, 0], rates_deg_s: [0, 0, 0]}.
# The velocity is north, east and down, and the attitude is roll, pitch and heading.
start: null
# Receiver channels 5 to 12: a constant from 0 to 1, or a copy of a stick, such as aileron or -aileron.
channels: {ch5: 0.5, ch6: 0.5, ch7: 0.5, ch8: 0.5, ch9: 0.5, ch10: 0.5, ch11: 0.5, ch12: 0.5}

quirks:
  # Each spawn begins with the propeller stopped. null is true, but for policy=human in the view, who could not catch that.
  cold_motor: null
  floor: stands  # the tail `stands` on it, it `breaks` the aircraft, or it is `low`, at 0.2 m
  floor_clearance_m: 0.64  # how far under the spawn a floor that `stands` or `breaks` is
  reset_aircraft: honoured  # the reset button is `honoured` or `ignored`
  reset_delay_s: 2.0  # how long a wreck lies there
  reset_drops_controller: false  # a reset gives the sticks back to the transmitter
  sliding_wreck: false  # a wreck slides along the ground
  spawn_above_wreck: false  # the next spawn is above the wreck
  enabled_controls: [aileron, elevator, throttle, rudder]  # with fewer, the trainer holds the other axes and never resets

  second_aileron: null  # the channel, 5 to 12, of the left aileron; negative if its servo is reversed
  battery_s: null                 # how long a battery lasts; thrust fades in its last quarter

  flags_stuck: false  # the damage, engine, ground and reset flags always stay false
  flickering_lock: false  # the locked flag is true in one reply in ten
  eight_channels: false  # replies hold 8 channels, and not 12
  three_digit_exponents: false  # numbers are written like 1E-005
  split_replies: false  # a reply arrives in several pieces
  stale_injection: false  # it begins as a killed client leaves it, with a controller still injected

  frame_rate_hz: 125  # physics frames a second
  reset_gap_s: 0.0                # the frame after a reset takes this long; RealFlight's takes up to 0.045
  repeated_times: 0.0  # the share of lockstep replies that repeat the last one
  uneven_frames: false  # frames take half to 1.5 times as long, and one in a hundred takes 60 ms
  latency_s: 0.0  # the delay before each reply
  speed_multiplier: 1.0  # physics time over wall time

  pause_every_s: null  # the mean physics time between pauses
  restart_every_s: null  # the mean physics time between restarts of the simulator
  drop_every_s: null  # the mean physics time between dropped connections
  hang_every_s: null  # the mean physics time between connections that hang
  outage_s: 1.5  # how long each of those four mishaps lasts, in wall time

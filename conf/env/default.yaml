defaults:
  - observation: classic
  - boundary: cylinder
  - readiness: trainer
  - _self_

controls: [aileron, elevator, throttle, rudder]  # the others are held at their trim
target: null    # [north, east, height] in metres, from the ground under the spawn; null is the spawn
rate_hz: 50     # of physics time
episode_s: 20   # null for no time limit

# How the twin's episodes vary: the most that each thing is off by. Exams bring their own.
conditions:
  offset_m: 1.8
  tilt_deg: 22
  speed_m_s: 1.0
  spin_deg_s: 180
  mildest: 0.1        # each episode scales those four by a draw from this to 1
  released: 0         # the share that instead begin as the aircraft topples in still air, up to tilt_deg
  cold: 0             # the share of all that begin at the spawn, with the propeller stopped
  cold_room_m: 0.64   # between those and the ground
  released_s: 5       # how long both kinds last, so that the recovery is not lost among steady steps
  windy: null         # the share in wind, of all but the released; null scales every one's wind by `mildest`
  spread: 0.25        # each parameter, as a share of it
  trim_spread: 0.12   # the same for hover throttle and the trims
  fitted_floor: 0.5   # a fitted parameter varies by this share of those,
  sigmas: 2           # or by this many of its uncertainties, if that is more
  stick_bias: 0.05    # on the elevator's and the rudder's trim
  force_bias_m_s2: 0.2
  disturbance:        # the emulator takes this too, in every episode
    wind_m_s: ${preset:{link:[0, 0], default:[0, 2]}}
    gust_ratio: 0.2
    extra_delay_s: ${preset:{link:[0, 0], default:[0, 0.05]}}
    jitter_s: ${preset:{link:0, default:0.015}}

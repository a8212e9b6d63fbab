defaults:
  - observation: classic
  - boundary: cylinder
  - readiness: trainer
  - _self_

controls: [aileron, elevator, throttle, rudder]  # the others are held at their trim
target: null    # [north, east, height] in metres, from the ground under the spawn; null is the spawn
rate_hz: 50     # of physics time
episode_s: ${preset:{fly:null, default:20}}  # null for no time limit
terminations: {}  # endings of your own, such as too_tilted: {function: my_rules.tilted, params: {limit_deg: 45}}

# How the twin's episodes vary: the most that each thing is off by. Exams bring their own.
conditions:
  offset_m: 1.8
  tilt_deg: 22
  speed_m_s: 1.0
  spin_deg_s: 180
  mildest: 0.1        # each episode scales those four by a draw from this to 1
  # The share that instead begin as the aircraft topples in still air, up to tilt_deg. A routine is learnt in steady flight.
  released: ${preset:{no_training:0, routine:0.3, fit:0.75, default:0.85}}
  # The share of all that begin at the spawn, with the propeller stopped.
  cold: ${preset:{no_training:0, fit:0.2, default:0.15}}
  cold_room_m: 0.64   # between those and the ground
  # The share of all that begin 100 m up, in any attitude and at up to 15 m/s. Only the floor bounds those.
  catch: ${preset:{link:0, catch_exam:0.4, default:0}}
  released_s: 5       # how long these three kinds last, so that the recovery is not lost among steady steps
  # The share in wind, of all but the released; null scales every one's wind by `mildest`.
  windy: ${preset:{no_training:null, routine:0.2, fit:0.7, default:0.5}}
  ramp: null          # {from: 0, until: 0.5} grows the wind and the first four over the first half of training
  spread: 0.25        # each parameter, as a share of it
  trim_spread: 0.12   # the same for hover throttle and the trims
  fitted_floor: 0.5   # a fitted parameter varies by this share of those,
  sigmas: 2           # or by this many of its uncertainties, if that is more
  stick_bias: 0.05    # on the elevator's and the rudder's trim
  force_bias_m_s2: 0.2
  disturbance:        # the emulator takes this too, in every episode
    wind_m_s: ${preset:{link:[0, 0], no_training:[0, 2], fit:[1.5, 2.3], default:[0.5, 2.3]}}
    gust_ratio: ${preset:{no_training:0.2, default:0.25}}
    extra_delay_s: ${preset:{link:[0, 0], default:[0, 0.05]}}
    jitter_s: ${preset:{link:0, default:0.015}}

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
  tilt_deg: 25
  speed_m_s: 1.0
  spin_deg_s: 180
  mildest: 0.1        # each episode scales those four, and the wind, by a draw from this to 1
  released: 0.3       # the share that instead begin as the aircraft topples, up to tilt_deg
  spread: 0.25        # each parameter, as a share of it
  trim_spread: 0.12   # the same for hover throttle and the trims
  sigmas: 2           # a fitted parameter varies by this many of its uncertainties, if that is more
  stick_bias: 0.05    # on the elevator's and the rudder's trim
  force_bias_m_s2: 0.2
  disturbance:
    wind_m_s: [0, 2]
    gust_ratio: 0.2
    extra_delay_s: [0, 0.05]
    jitter_s: 0.015

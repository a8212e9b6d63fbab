defaults:
  - observation: classic
  - boundary: cylinder
  - readiness: trainer
  - _self_

controls: [aileron, elevator, throttle, rudder]  # the sticks that the policy moves; the others are held at their trim
target: null  # [north, east, height] in metres, from the ground under the spawn; null is the spawn
rate_hz: 50  # steps in each second of physics time
episode_s: ${preset:{fly:null, default:20}}  # an episode's time limit; null for none
terminations: {}  # endings of your own, such as too_tilted: {function: my_rules.tilted, params: {limit_deg: 45}}

conditions:  # how the twin's episodes vary. Each exam has conditions of its own
  offset_m: 1.8  # the farthest start from the target
  tilt_deg: 22  # the largest starting tilt
  speed_m_s: 1.0  # the fastest starting speed
  spin_deg_s: 180  # the fastest starting roll rate
  mildest: 0.1  # each episode multiplies the four limits above by a draw from this to 1
  # The share of episodes that begin as the aircraft topples in still air, up to tilt_deg.
  released: ${preset:{no_training:0, routine:0.3, fit:0.75, default:0.85}}
  # The share of episodes that begin at the spawn, with the propeller stopped.
  cold: ${preset:{no_training:0, fit:0.2, default:0.15}}
  cold_room_m: 0.64  # the height of the spawn above the floor
  # The share of episodes that begin 100 m up, in any attitude and at up to 15 m/s. Only the ground bounds those.
  catch: ${preset:{link:0, catch_exam:0.4, default:0}}
  released_s: 5  # the length of released, cold and catch episodes; short, so that steady hovering does not drown them
  # The share of episodes with wind, leaving out released ones. null gives each a wind, scaled by `mildest`.
  windy: ${preset:{no_training:null, routine:0.2, fit:0.7, default:0.5}}
  ramp: null  # {from: 0, until: 0.5} grows the wind and the starting errors over the first half of training
  spread: 0.25  # each aircraft parameter varies by up to this share of its value
  trim_spread: 0.12  # the hover throttle and the trims vary by up to this share
  fitted_floor: 0.5  # a fitted parameter varies by at least this share of its usual spread
  sigmas: 2  # a fitted parameter varies by this many standard deviations of the fit, if that is more
  stick_bias: 0.05  # the largest offset added to the elevator's and the rudder's trim
  force_bias_m_s2: 0.2  # the largest steady sideways push
  disturbance:  # wind and radio delay; the emulator applies these too
    wind_m_s: ${preset:{link:[0, 0], no_training:[0, 2], fit:[1.5, 2.3], default:[0.5, 2.3]}}  # the range of wind speeds
    gust_ratio: ${preset:{no_training:0.2, default:0.25}}  # the gusts' standard deviation, as a share of the wind speed
    extra_delay_s: ${preset:{link:[0, 0], default:[0, 0.05]}}  # the range of delay added to the radio's own
    jitter_s: ${preset:{link:0, default:0.015}}  # the most by which each command is randomly later still

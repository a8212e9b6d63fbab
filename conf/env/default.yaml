# conf/task.yaml has the keys whose default depends on the command or the regime.
defaults:
  - boundary: cylinder
  - readiness: trainer
  - _self_

controls: [aileron, elevator, throttle, rudder]  # the sticks that the policy moves; the others are held at their trim
target: null  # [north, east, height] in metres, from the ground under the spawn; null is the spawn
rate_hz: 50  # steps in each second of physics time
terminations: {}  # endings of your own, such as too_tilted: {function: my_rules.tilted, params: {limit_deg: 45}}

conditions:  # how the twin's episodes vary. Each exam has conditions of its own
  offset_m: 1.8  # the farthest start from the target
  tilt_deg: 22  # the largest starting tilt
  spin_deg_s: 180  # the fastest starting roll rate
  mildest: 0.1  # each episode multiplies the limits on the start by a draw from this to 1
  cold_room_m: 0.64  # the height of the spawn above the floor
  ramp: null  # {from: 0, until: 0.5} grows the wind and the starting errors over the first half of training
  spread: 0.25  # each aircraft parameter varies by up to this share of its value
  trim_spread: 0.12  # the hover throttle and the trims vary by up to this share
  fitted_floor: 0.5  # a fitted parameter varies by at least this share of its usual spread
  sigmas: 2  # a fitted parameter varies by this many standard deviations of the fit, if that is more
  stick_bias: 0.05  # the largest offset added to the elevator's and the rudder's trim
  force_bias_m_s2: 0.2  # the largest steady sideways push

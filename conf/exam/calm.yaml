duration_s: 20  # the length of an episode

window_s: 10  # an episode is marked on its last seconds, this many
max_position_rms_m: 0.25  # the largest rms horizontal error that passes
max_altitude_rms_m: 0.15  # the largest rms height error that passes
max_spin_rms_deg_s: 30  # the largest rms roll rate that passes

settled_position_m: 0.25  # it has settled once it stays within this horizontal distance
settled_altitude_m: 0.15  # it has settled once it stays within this height error

release_s: 0  # the surfaces stay neutral for this long before the pilot takes over
release_tilt_deg: 20  # the pilot takes over sooner, at this tilt

# Over the Link, each episode's target is up to this far to the side of the spawn. null is 1 there, but for a catch.
target_offset_m: null

ladder: null  # a condition that rises from episode to episode, as in wind_limit.yaml

at_most: {}  # further limits, on the mean of a term function over the window, such as stick_change: 0.01
# As env.boundary; an exam has its own, so that editing env.boundary changes no score.
boundary: {shape: cylinder, limit_m: 6, min_altitude_m: 0.3, max_altitude_m: 6, margin_ratio: 0.3, near_limit_m: 0.3}

conditions:  # the same keys as env.conditions; the emulator applies `catch` and `disturbance`
  offset_m: 1.5
  tilt_deg: 15
  speed_m_s: 0
  spin_deg_s: 0
  mildest: 1
  released: 0
  catch: 0
  released_s: ${..duration_s}
  spread: 0.2
  trim_spread: 0.1
  fitted_floor: 1
  sigmas: 0
  stick_bias: 0
  force_bias_m_s2: 0
  disturbance: {wind_m_s: [0, 0], gust_ratio: 0, extra_delay_s: [0, 0], jitter_s: 0}

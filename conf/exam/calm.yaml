name: ${file_name:exam}
duration_s: 20

# An episode succeeds if it never terminates and keeps within these over its last window_s.
window_s: 10
max_position_rms_m: 0.25
max_altitude_rms_m: 0.15
max_spin_rms_deg_s: 30

# Settling time is the last entry into these.
settled_position_m: 0.25
settled_altitude_m: 0.15

# The pilot takes over after this long, or at this tilt.
release_s: 0
release_tilt_deg: 20

ladder: null  # wind_limit.yaml has one

# The exam's own, so that editing env/boundary changes no score.
at_most: {}  # further limits, on the mean of a term function over the window, such as stick_change: 0.01
boundary: {shape: cylinder, limit_m: 6, min_altitude_m: 0.3, max_altitude_m: 6, margin_ratio: 0.3, near_limit_m: 0.3}

# In the twin. The emulator takes the disturbance too.
conditions:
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

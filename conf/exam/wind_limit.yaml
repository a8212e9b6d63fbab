# `gusts`, with a wind that rises from episode to episode. The boundary is wide, so that only the wind can end it.
defaults: [gusts, _self_]

# Also: speed_m_s, offset_m, tilt_deg, spin_deg_s and extra_delay_s. The level adds to `conditions`.
ladder: {condition: wind_m_s, low: 0, high: 12}
boundary: {limit_m: 30, max_altitude_m: 30}
conditions:
  disturbance: {wind_m_s: [0, 0]}

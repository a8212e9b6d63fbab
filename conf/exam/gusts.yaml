defaults: [calm, _self_]

max_position_rms_m: 0.5
conditions:
  disturbance: {wind_m_s: [2, 2], gust_ratio: 0.25}

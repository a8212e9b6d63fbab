# Exactly the aircraft named, from the spawn, in still air.
offset_m: 0
tilt_deg: 0
speed_m_s: 0
spin_deg_s: 0
mildest: 0.1
released: 0
released_s: 5
cold: 0
spread: 0
trim_spread: 0
fitted_floor: 0.5
sigmas: 0
stick_bias: 0
force_bias_m_s2: 0
disturbance: {wind_m_s: [0, 0], gust_ratio: 0.2, extra_delay_s: [0, 0], jitter_s: 0}

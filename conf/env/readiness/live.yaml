# For a trainer that never resets: start from the aircraft as it is, even if it is moving.
defaults: [trainer, _self_]

restart: continue
max_tilt_deg: 60
max_speed_m_s: 5
max_rate_deg_s: 720

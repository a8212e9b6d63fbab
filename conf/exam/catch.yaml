# From any attitude, 100 m up and at up to 15 m/s, to a still hover wherever the aircraft comes to rest.
defaults: [calm, _self_]

window_s: 5
boundary: {limit_m: 500, max_altitude_m: 500}
conditions: {catch: 1}

# 180°/s each way for 8 s, after 4 s to settle.
defaults: [calm, /routine@routine: torque_roll, _self_]

window_s: 16
max_error_rms_m: 0.25
max_altitude_rms_m: 0.25
spin_settle_s: 2  # the rate is not marked for this long after each change
routine: {name: torque_roll}

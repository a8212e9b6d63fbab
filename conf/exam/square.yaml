# A 2 m square at 4 s a side, after 4 s to settle.
defaults: [calm, /routine@routine: square, _self_]

window_s: 16
max_error_rms_m: 0.25  # from the moving target, height included
max_altitude_rms_m: 0.25
max_spin_rms_deg_s: null
routine: {name: square}

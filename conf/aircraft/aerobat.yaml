# A 1.5 kg 3D model with a wing, for forward flight and exam=catch. `trainer` and `foamy` model only the hover.
defaults: [trainer, _self_]

name: aerobat
parameters:
  hover_throttle: 0.6
  roll_authority: 11
  pitch_authority: 14
  yaw_authority: 10
  aileron_trim: 0.5
  roll_damping: 0.5
  pitch_damping: 3.2
  yaw_damping: 2.2
  pitch_weathervane: 3.8
  yaw_weathervane: 2.6
  axial_drag: 0.3
  side_drag: 0.8
  belly_drag: 1.4
  airspeed_gain: 0.04
  tail_lever_m: 0.1
  fin_roll: 0.2
  aileron_yaw: -0.02
  aileron_airspeed_gain: 0.06
  tail_airspeed_gain: 0.011
  tail_stability_gain: 0.13
  wing_damping: 1.4
  wing_lift: 0.45
  stall_rad: 0.35
  square_drag: 0.018

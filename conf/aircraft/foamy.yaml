# A light, quick foam 3D model.
defaults: [trainer, _self_]

name: foamy
parameters:
  hover_throttle: 0.55
  motor_lag_s: 0.05
  servo_lag_s: 0.025
  servo_rate: 14
  expo: 0.3
  roll_authority: 22
  pitch_authority: 16
  yaw_authority: 14
  aileron_trim: 0.35
  elevator_trim: 0.03
  rudder_trim: 0.02
  roll_damping: 4
  pitch_damping: 3
  yaw_damping: 3
  gyroscopic: 0.6
  pitch_weathervane: 0.8
  yaw_weathervane: 0.8
  axial_drag: 0.6
  side_drag: 0.5
  belly_drag: 0.8
  tail_lever_m: 0.06

jobs:
- command: identify
  overrides:
  - flights=results/collect
  - out=results/identify
  from_earlier: []
configs:
- out: null
  flights: results/collect
  aircraft:
    format_version: 1
    name: trainer
    parameters:
      hover_throttle: 0.65
      throttle_sign: 1
      thrust_exponent: 1.7
      motor_lag_s: 0.08
      servo_lag_s: 0.04
      servo_rate: 10.0
      delay_s: 0.02
      expo: 0.35
      roll_authority: 6.0
      pitch_authority: 3.5
      yaw_authority: 2.8
      aileron_trim: 0.78
      elevator_trim: 0.1
      rudder_trim: 0.05
      spool_torque: 0.3
      roll_damping: 2.0
      pitch_damping: 1.8
      yaw_damping: 1.8
      gyroscopic: 0.3
      inertia_coupling: 0.5
      pitch_weathervane: 0.2
      yaw_weathervane: 0.2
      axial_drag: 0.4
      side_drag: 0.25
      belly_drag: 0.4
      airspeed_gain: 0.0
      tail_lever_m: 0.08
      side_bias: 0.0
      belly_bias: 0.0
      inertia_asymmetry: 0.0
      roll_coupling: 0.0
      spin_drag: 0.0
      climb_gain: 0.0
      damping_lever_m: 0.0
    uncertainty: {}
  fit:
    horizon_s: 0.5
    lead_s: 0.4
    held_out: 0.15
    min_seconds: 20.0
    min_stick_spread: 0.02
    min_explained: 0.5
  code: null
hoverpilot: 913218b23436095ae06f23ae60f96daebc1f6e2e8a403ad944c85c92ab0432df

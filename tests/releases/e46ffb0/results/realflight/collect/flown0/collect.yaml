out: null
overrides:
- simulator=realflight
- simulator.port=28183
- seconds=22
- out=results/collect
simulator:
  name: realflight
  host: 127.0.0.1
  port: 28183
  timeout_s: 1.0
  channels:
    ch5: 0.5
    ch6: 0.5
    ch7: 0.5
    ch8: 0.5
    ch9: 0.5
    ch10: 0.5
    ch11: 0.5
    ch12: 0.5
env:
  observation:
    name: classic
    features:
    - function: realflight_position
      scale: 1.0
      params: {}
      compress: false
    - function: realflight_attitude
      scale: 1.0
      params: {}
      compress: false
    - function: realflight_velocity
      scale: 1.0
      params: {}
      compress: false
    - function: realflight_rates
      scale: 1.0
      params: {}
      compress: false
    limit: null
  boundary:
    shape: cylinder
    limit_m: 6.0
    min_altitude_m: 0.3
    max_altitude_m: 6.0
    margin_ratio: 0.3
    near_limit_m: 0.3
  readiness:
    restart: reposition
    hold:
    - 0.0
    - 0.0
    - 0.65
    - 0.0
    min_altitude_m: 1.0
    max_tilt_deg: 20.0
    max_speed_m_s: 0.75
    max_rate_deg_s: 90.0
    wreck_altitude_m: 0.3
    jump_m: 0.02
    jump_deg: 3.0
    fresh_s: 0.3
    reset_wait_s: 0.5
    max_gap_s: 0.25
    pause_s: 0.25
    late_s: 0.03
    timeout_s: 60.0
    spawn_throttle: 0.85
    reposition_s: 12.0
  conditions:
    offset_m: 0.0
    tilt_deg: 0.0
    speed_m_s: 0.0
    spin_deg_s: 0.0
    mildest: 0.1
    released: 0.0
    released_s: 5.0
    spread: 0.0
    trim_spread: 0.0
    fitted_floor: 0.5
    sigmas: 0.0
    stick_bias: 0.0
    force_bias_m_s2: 0.0
    disturbance:
      wind_m_s:
      - 0.0
      - 0.0
      gust_ratio: 0.2
      extra_delay_s:
      - 0.0
      - 0.0
      jitter_s: 0.0
    cold: 0.0
    cold_room_m: 0.64
    windy: null
  controls:
  - aileron
  - elevator
  - throttle
  - rudder
  target: null
  rate_hz: 50.0
  episode_s: 20.0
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
aircraft_file: null
seed: 0
seconds: 22.0
routine:
  name: hold
  legs: []
  random: null
  transmitter: null

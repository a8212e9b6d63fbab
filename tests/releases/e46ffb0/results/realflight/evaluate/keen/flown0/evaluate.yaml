out: null
overrides:
- simulator=realflight
- simulator.port=28183
- exam.duration_s=0.5
- exam.window_s=0.5
- episodes=1
- out=results/evaluate/keen/seed0
- policy=results/train/keen/seed0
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
    name: body
    features:
    - function: position_error_body
      scale: 0.5
      params: {}
      compress: true
    - function: error_integral_body
      scale: 0.4
      params: {}
      compress: false
    - function: velocity_body
      scale: 0.5
      params: {}
      compress: true
    - function: gravity_body
      scale: 0.3
      params: {}
      compress: false
    - function: body_rates
      scale: 0.7
      params: {}
      compress: true
    - function: recent_actions
      scale: 1.0
      params:
        count: 3
      compress: false
    limit: 15.0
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
    offset_m: 1.8
    tilt_deg: 22.0
    speed_m_s: 1.0
    spin_deg_s: 180.0
    mildest: 0.1
    released: 0.0
    released_s: 5.0
    spread: 0.25
    trim_spread: 0.12
    fitted_floor: 0.5
    sigmas: 2.0
    stick_bias: 0.05
    force_bias_m_s2: 0.2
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
  name: fitted
  parameters:
    hover_throttle: 0.65
    throttle_sign: 1
    thrust_exponent: 1.698
    motor_lag_s: 0.07925
    servo_lag_s: 0.03966
    servo_rate: 9.897
    delay_s: 0.02861
    expo: 0.3494
    roll_authority: 5.995
    pitch_authority: 3.498
    yaw_authority: 2.798
    aileron_trim: 0.7798
    elevator_trim: 0.09998
    rudder_trim: 0.05013
    spool_torque: 0.2992
    roll_damping: 1.999
    pitch_damping: 1.8
    yaw_damping: 1.799
    gyroscopic: 0.2998
    inertia_coupling: 0.4996
    pitch_weathervane: 0.1992
    yaw_weathervane: 0.1997
    axial_drag: 0.399
    side_drag: 0.2501
    belly_drag: 0.4
    airspeed_gain: 4.159e-06
    tail_lever_m: 0.07996
    side_bias: -8.239e-07
    belly_bias: -4.498e-05
    inertia_asymmetry: -3.658e-05
    roll_coupling: 0.0001052
    spin_drag: 4.393e-10
    climb_gain: 7.758e-05
    damping_lever_m: 0.001241
  uncertainty:
    hover_throttle: 1.811e-05
    thrust_exponent: 0.0009891
    motor_lag_s: 0.0002588
    servo_lag_s: 0.0001711
    servo_rate: 0.03569
    delay_s: 0.000136
    expo: 0.0006071
    roll_authority: 0.003242
    pitch_authority: 0.001289
    yaw_authority: 0.001606
    aileron_trim: 8.224e-05
    elevator_trim: 0.0001297
    rudder_trim: 9.567e-05
    spool_torque: 0.001055
    roll_damping: 0.002208
    pitch_damping: 0.002743
    yaw_damping: 0.002987
    gyroscopic: 0.0006208
    inertia_coupling: 0.001288
    pitch_weathervane: 0.001396
    yaw_weathervane: 0.0007816
    axial_drag: 0.0009064
    side_drag: 0.0009095
    belly_drag: 0.001901
    airspeed_gain: 0.001063
    tail_lever_m: 0.0002214
    side_bias: 0.0001553
    belly_bias: 0.0001632
    inertia_asymmetry: 0.001373
    roll_coupling: 0.02729
    spin_drag: 0.0008627
    climb_gain: 0.0007433
    damping_lever_m: 0.001828
aircraft_file: null
seed: 0
policy_sha256: 194f2185cb058d8447fa4e17b80bc02e7da9a366d2d644802f043b92352ebe75
policy: results/train/keen/seed0
pid:
  position:
  - 1.3
  - 0.3
  - 1.8
  height:
  - 5.0
  - 2.5
  - 4.0
  attitude: 3.5
  rate:
  - 8.0
  - 6.0
  max_lean_m_s2: 2.5
exam:
  name: calm
  duration_s: 0.5
  window_s: 0.5
  max_position_rms_m: 0.25
  max_altitude_rms_m: 0.15
  max_spin_rms_deg_s: 30.0
  settled_position_m: 0.25
  settled_altitude_m: 0.15
  release_s: 0.0
  release_tilt_deg: 20.0
  boundary:
    shape: cylinder
    limit_m: 6.0
    min_altitude_m: 0.3
    max_altitude_m: 6.0
    margin_ratio: 0.3
    near_limit_m: 0.3
  conditions:
    offset_m: 1.5
    tilt_deg: 15.0
    speed_m_s: 0.0
    spin_deg_s: 0.0
    mildest: 1.0
    released: 0.0
    released_s: 0.5
    spread: 0.2
    trim_spread: 0.1
    fitted_floor: 1.0
    sigmas: 0.0
    stick_bias: 0.0
    force_bias_m_s2: 0.0
    disturbance:
      wind_m_s:
      - 0.0
      - 0.0
      gust_ratio: 0.0
      extra_delay_s:
      - 0.0
      - 0.0
      jitter_s: 0.0
    cold: 0.0
    cold_room_m: 0.64
    windy: null
  routine: null
  max_error_rms_m: null
  spin_settle_s: 0.0
  ladder: null
episodes: 1
experiment: hoverpilot
rank_by: null
baseline: null
margin: 3.0
view_port: 8080
routine:
  name: hold
  legs: []
  random: null
  transmitter: null

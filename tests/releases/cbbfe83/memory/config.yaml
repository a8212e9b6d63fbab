out: null
overrides:
- steps=2048
- algo.envs=16
- algo.params.batch_size=64
- algo.params.policy_kwargs.net_arch=[8]
- schedule.exams=1
- exam.duration_s=0.5
- exam.window_s=0.5
- episodes=1
- scorecard=none
- +recipe@_global_=generalist
- student.layers=[8,8,8]
- student.memory=8
- student.rounds=2
- student.aircraft=8
- student.batch=4
- schedule.exams=0
- out=memory
env:
  observation:
    name: full
    features:
    - function: position_error_body
      scale: 0.3
      params: {}
      compress: true
    - function: error_integral_body
      scale: 0.4
      params: {}
      compress: false
    - function: velocity_body
      scale: 0.4
      params: {}
      compress: true
    - function: gravity_body
      scale: 0.25
      params: {}
      compress: false
    - function: body_rates
      scale: 0.6
      params: {}
      compress: true
    - function: force_body
      scale: 1.5
      params: {}
      compress: true
    - function: angular_acceleration
      scale: 3.0
      params: {}
      compress: true
    - function: target_velocity_body
      scale: 1.0
      params: {}
      compress: false
    - function: target_acceleration_body
      scale: 0.7
      params: {}
      compress: false
    - function: target_spin
      scale: 1.5
      params: {}
      compress: true
    - function: recent_actions
      scale: 1.0
      params:
        count: 2
        every: 4
      compress: false
    limit: 15.0
  boundary:
    shape: cylinder
    limit_m: 9.0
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
    timeout_s: 30.0
    spawn_throttle: 0.85
    reposition_s: 12.0
  conditions:
    offset_m: 1.8
    tilt_deg: 22.0
    speed_m_s: 1.0
    spin_deg_s: 180.0
    mildest: 0.1
    released: 0.55
    released_s: 5.0
    spread: 0.25
    trim_spread: 0.12
    fitted_floor: 0.5
    sigmas: 2.0
    stick_bias: 0.05
    force_bias_m_s2: 0.2
    disturbance:
      wind_m_s:
      - 1.2
      - 2.4
      gust_ratio: 0.25
      extra_delay_s:
      - 0.0
      - 0.04
      jitter_s: 0.015
    cold: 0.3
    cold_room_m: 0.64
    windy: 0.55
  controls:
  - aileron
  - elevator
  - throttle
  - rudder
  target: null
  rate_hz: 50.0
  episode_s: 12.0
  routine:
    name: random
    legs: []
    random:
      seconds:
      - 2.5
      - 5.0
      moving: 0.4
      rolling: 0.2
      reach_m: 2.0
      up_m: 1.5
      speed_m_s:
      - 0.3
      - 0.65
      spin_deg_s: 240.0
    transmitter: null
aircraft:
  format_version: 1
  name: any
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
  family:
    mass_kg:
    - 0.2
    - 8.0
    span_at_1_kg_m:
    - 0.9
    - 1.3
    propeller:
    - 0.24
    - 0.34
    thrust_to_weight:
    - 1.5
    - 3.2
    thrust_exponent:
    - 1.3
    - 2.1
    motor_lag_s:
    - 0.025
    - 0.18
    torque:
    - 0.035
    - 0.085
    aileron_load:
    - 0.08
    - 0.87
    spool_torque:
    - 0.1
    - 4.5
    roll_damping:
    - 0.15
    - 4.0
    spin_drag:
    - 0.0
    - 0.45
    side_thrust_deg:
    - -0.5
    - 3.3
    down_thrust_deg:
    - -1.5
    - 2.0
    tail_area:
    - 0.25
    - 0.65
    tail_throw_rad:
    - 0.135
    - 0.55
    tail_lever:
    - 0.06
    - 0.115
    rudder_over_elevator:
    - 0.55
    - 1.0
    least_wind_m_s: 2.0
    scale_like: 0.25
    misrigged: 0.08
    sheltered: 0.35
    crossflow:
    - 0.1
    - 1.0
    servo_lag_s:
    - 0.01
    - 0.05
    servo_rate:
    - 5.0
    - 16.0
    delay_s:
    - 0.01
    - 0.065
    expo:
    - 0.0
    - 0.6
    reversed: 0.35
    reversed_throttle: 0.12
    left_handed: 0.08
aircraft_file: null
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
seed: 0
simulator:
  name: twin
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
episodes: 1
experiment: hoverpilot
reward:
  name: versatile
  terms:
    position_penalty:
      weight: 2.0
      function: horizontal_error_m
      kind: penalty
      power: 0.5
      cap: 0.5
      params: {}
    altitude_penalty:
      weight: 1.0
      function: altitude_error_m
      kind: penalty
      power: 0.5
      cap: 0.4
      params: {}
    attitude_penalty:
      weight: 0.0
      function: tilt_deg
      kind: penalty
      power: 1.0
      cap: 45.0
      params: {}
    boundary_proximity_penalty:
      weight: 0.5
      function: boundary_proximity
      kind: penalty
      power: 1.0
      cap: 1.0
      params: {}
    terminal_penalty:
      weight: -300.0
      function: null
      kind: terminal
      power: 1.0
      cap: null
      params: {}
    alive_bonus:
      weight: 14.0
      function: alive
      kind: bonus
      power: 1.0
      cap: null
      params: {}
    spin_penalty:
      weight: 0.7
      function: spin_near_target_rad_s
      kind: penalty
      power: 1.0
      cap: 3.0
      params: {}
    speed_penalty:
      weight: 0.0
      function: speed_m_s
      kind: penalty
      power: 1.0
      cap: 3.0
      params: {}
    stick_movement_penalty:
      weight: 0.1
      function: stick_change
      kind: penalty
      power: 1.0
      cap: null
      params: {}
    error_ahead_penalty:
      weight: 1.4
      function: error_ahead_m
      kind: penalty
      power: 1.0
      cap: 9.0
      params: {}
    height_near_target_penalty:
      weight: 2.0
      function: altitude_near_target_m
      kind: penalty
      power: 1.0
      cap: 1.5
      params: {}
    wobble_penalty:
      weight: 0.2
      function: wobble_rad_s
      kind: penalty
      power: 1.0
      cap: 3.0
      params: {}
  boundary:
    shape: cylinder
    limit_m: 9.0
    min_altitude_m: 0.3
    max_altitude_m: 6.0
    margin_ratio: 0.3
    near_limit_m: 0.3
algo:
  name: ppo
  learner: stable_baselines3.PPO
  envs: 16
  steps: 2048
  action_repeat: 4
  threads: 1
  reward_scale: 0.01
  final_learning_rate_ratio: 0.02
  action_noise: 0.0
  params:
    gamma: 0.97
    gae_lambda: 0.88
    learning_rate: 0.0013
    n_steps: 16
    batch_size: 64
    n_epochs: 2
    ent_coef: 0.002
    policy_kwargs:
      net_arch:
      - 8
      activation_fn: ReLU
      log_std_init: -0.8
      optimizer_kwargs:
        eps: 1.0e-05
        fused: true
  fitted: null
  one_aircraft: null
  routines: null
  matmul_precision: medium
  head_start: null
steps: 2048
init: null
resume: null
name: generalist
schedule:
  curve_points: 40
  exams: 0
  exam_episodes: 50
  checkpoint_every_s: 15.0
scorecard: {}
draws: exam
rerun: null
student:
  layers:
  - 8
  - 8
  - 8
  memory: 8
  rounds: 2
  aircraft: 8
  lesson_steps: 40
  lessons_kept: 8
  updates: 16
  batch: 4
  learning_rate: 0.004
  directions_weight: 2.0
  facts_weight: 0.15
  first_flights: 0.05
  same_aircraft: 0.7
  noise: 0.25
body_axes: false

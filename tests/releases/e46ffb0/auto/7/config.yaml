out: null
overrides:
- reward=smooth
- seeds=auto
- max_runs=8
- steps=2048
- algo.envs=16
- algo.params.batch_size=64
- algo.params.policy_kwargs.net_arch=[8]
- schedule.exams=1
- schedule.curve_points=2
- exam.duration_s=0.5
- exam.window_s=0.5
- episodes=1
- scorecard=none
simulator:
  name: twin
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
    released: 0.85
    released_s: 5.0
    spread: 0.25
    trim_spread: 0.12
    fitted_floor: 0.5
    sigmas: 2.0
    stick_bias: 0.05
    force_bias_m_s2: 0.2
    disturbance:
      wind_m_s:
      - 0.5
      - 2.3
      gust_ratio: 0.25
      extra_delay_s:
      - 0.0
      - 0.05
      jitter_s: 0.015
    cold: 0.15
    cold_room_m: 0.64
    windy: 0.5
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
seed: 3
name: null
reward:
  name: smooth
  terms:
    position_penalty:
      weight: 1.4
      function: horizontal_error_m
      kind: penalty
      power: 0.5
      cap: 6.0
      params: {}
    altitude_penalty:
      weight: 0.6
      function: altitude_error_m
      kind: penalty
      power: 1.0
      cap: 1.5
      params: {}
    attitude_penalty:
      weight: 0.02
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
      weight: -100.0
      function: null
      kind: terminal
      power: 1.0
      cap: null
      params: {}
    alive_bonus:
      weight: 6.0
      function: alive
      kind: bonus
      power: 1.0
      cap: null
      params: {}
    spin_penalty:
      weight: 0.4
      function: spin_rad_s
      kind: penalty
      power: 1.0
      cap: 3.0
      params: {}
    speed_penalty:
      weight: 0.7
      function: speed_m_s
      kind: penalty
      power: 1.0
      cap: 3.0
      params: {}
    stick_movement_penalty:
      weight: 2.0
      function: stick_change
      kind: penalty
      power: 1.0
      cap: null
      params: {}
algo:
  name: ppo
  learner: stable_baselines3.PPO
  envs: 16
  steps: 1000000
  action_repeat: 4
  threads: 1
  reward_scale: 0.03
  final_learning_rate_ratio: 0.02
  action_noise: 0.0
  params:
    gamma: 0.965
    gae_lambda: 0.87
    learning_rate: 0.004
    n_steps: 16
    batch_size: 64
    n_epochs: 3
    ent_coef: 0.003
    policy_kwargs:
      net_arch:
      - 8
      activation_fn: ReLU
      log_std_init: -0.5
      optimizer_kwargs:
        eps: 1.0e-05
        fused: true
  matmul_precision: highest
  normalize_reward: true
steps: 2048
max_runs: 100
schedule:
  curve_points: 2
  exams: 1
  exam_episodes: 30
  keep: last
  checkpoint_every_s: 15.0
routine_features: []
body_axes: false
student: null
init: null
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
scorecard: {}
episodes: 1
draws: exam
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
resume: null
rerun: null
experiment: hoverpilot
routine:
  name: hold
  legs: []
  random: null
  transmitter: null

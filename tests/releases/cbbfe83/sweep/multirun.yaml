hydra:
  run:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}
  sweep:
    dir: /somewhere/stored/sweep
    subdir: ${hydra.job.num}
  launcher:
    _target_: hydra._internal.core_plugins.basic_launcher.BasicLauncher
  sweeper:
    _target_: hydra._internal.core_plugins.basic_sweeper.BasicSweeper
    max_batch_size: null
    params: null
  help:
    app_name: ${hydra.job.name}
    header: '${hydra.help.app_name} is powered by Hydra.

      '
    footer: 'Powered by Hydra (https://hydra.cc)

      Use --hydra-help to view Hydra specific help

      '
    template: '${hydra.help.header}

      == Configuration groups ==

      Compose your configuration from those groups (group=option)


      $APP_CONFIG_GROUPS


      == Config ==

      Override anything in the config (foo.bar=value)


      $CONFIG


      ${hydra.help.footer}

      '
  hydra_help:
    template: 'Hydra (${hydra.runtime.version})

      See https://hydra.cc for more info.


      == Flags ==

      $FLAGS_HELP


      == Configuration groups ==

      Compose your configuration from those groups (For example, append hydra/job_logging=disabled
      to command line)


      $HYDRA_CONFIG_GROUPS


      Use ''--cfg hydra'' to Show the Hydra config.

      '
    hydra_help: ???
  hydra_logging:
    version: 1
    root: null
    disable_existing_loggers: false
  job_logging:
    version: 1
    root: null
    disable_existing_loggers: false
  env: {}
  mode: MULTIRUN
  searchpath: []
  callbacks: {}
  output_subdir: null
  overrides:
    hydra:
    - hydra.sweep.dir='/somewhere/stored/sweep'
    - hydra.mode=MULTIRUN
    task:
    - reward=balanced,smooth
    - steps=2048
    - algo.envs=16
    - algo.params.batch_size=64
    - algo.params.policy_kwargs.net_arch=[8]
    - schedule.exams=1
    - exam.duration_s=0.5
    - exam.window_s=0.5
    - episodes=1
  job:
    name: hoverpilot
    chdir: false
    override_dirname: algo.envs=16,algo.params.batch_size=64,algo.params.policy_kwargs.net_arch=[8],episodes=1,exam.duration_s=0.5,exam.window_s=0.5,reward=balanced,smooth,schedule.exams=1,steps=2048
    id: ???
    num: ???
    config_name: train
    env_set: {}
    env_copy: []
    config:
      override_dirname:
        kv_sep: '='
        item_sep: ','
        exclude_keys: []
  runtime:
    version: 1.3.8
    version_base: '1.3'
    cwd: /somewhere/stored
    config_sources:
    - path: hydra.conf
      schema: pkg
      provider: hydra
    - path: /somewhere/stored/sweep/conf
      schema: file
      provider: main
    - path: ''
      schema: structured
      provider: schema
    output_dir: ???
    choices:
      pid: default
      scorecard: all
      exam@scorecard.torque_roll: torque_roll
      routine@scorecard.torque_roll.routine: torque_roll
      exam@scorecard.square: square
      routine@scorecard.square.routine: square
      exam@scorecard.latency: latency
      exam@scorecard.gusts: gusts
      exam@scorecard.recovery: recovery
      exam@scorecard.calm: calm
      exam: calm
      aircraft: trainer
      simulator: twin
      algo: ppo
      reward: balanced
      routine: hold
      env: default
      env/readiness: trainer
      env/boundary: cylinder
      env/observation: body
      hydra/preset: null
      hydra/env: default
      hydra/callbacks: null
      hydra/job_logging: none
      hydra/hydra_logging: none
      hydra/hydra_help: default
      hydra/help: default
      hydra/sweeper: basic
      hydra/launcher: basic
      hydra/output: default
  verbose: false
out: null
env:
  observation:
    name: body
    limit: 15
    features:
    - function: position_error_body
      scale: 0.5
      compress: true
    - function: error_integral_body
      scale: 0.4
    - function: velocity_body
      scale: 0.5
      compress: true
    - function: gravity_body
      scale: 0.3
    - function: body_rates
      scale: 0.7
      compress: true
    - function: recent_actions
      params:
        count: 3
  boundary:
    shape: cylinder
    limit_m: 6
    min_altitude_m: 0.3
    max_altitude_m: 6
    margin_ratio: 0.3
    near_limit_m: 0.3
  readiness:
    restart: reposition
    hold:
    - 0
    - 0
    - 0.65
    - 0
    spawn_throttle: 0.85
    timeout_s: 30
    min_altitude_m: 1.0
    max_tilt_deg: 20
    max_speed_m_s: 0.75
    max_rate_deg_s: 90
    jump_m: 0.02
    jump_deg: 3
    fresh_s: 0.3
    reset_wait_s: 0.5
    wreck_altitude_m: 0.3
    reposition_s: 12
    late_s: 0.03
    max_gap_s: 0.25
    pause_s: 0.25
  controls:
  - aileron
  - elevator
  - throttle
  - rudder
  target: null
  rate_hz: 50
  episode_s: 20
  conditions:
    offset_m: 1.8
    tilt_deg: 22
    speed_m_s: 1.0
    spin_deg_s: 180
    mildest: 0.1
    released: 0.85
    cold: 0.15
    cold_room_m: 0.64
    released_s: 5
    windy: 0.5
    spread: 0.25
    trim_spread: 0.12
    fitted_floor: 0.5
    sigmas: 2
    stick_bias: 0.05
    force_bias_m_s2: 0.2
    disturbance:
      wind_m_s:
      - 0.5
      - 2.3
      gust_ratio: 0.25
      extra_delay_s:
      - 0
      - 0.05
      jitter_s: 0.015
routine:
  legs: []
reward:
  terms:
    position_penalty:
      function: horizontal_error_m
      weight: 1.4
      power: 0.5
      cap: 6
    altitude_penalty:
      function: altitude_error_m
      weight: 0.6
      power: 1
      cap: 1.5
    attitude_penalty:
      function: tilt_deg
      weight: 0.01
      power: 1
      cap: 45
    boundary_proximity_penalty:
      function: boundary_proximity
      weight: 0.5
      power: 1
      cap: 1
    terminal_penalty:
      kind: terminal
      weight: -100
    alive_bonus:
      function: alive
      kind: bonus
      weight: 4
      power: 1
      cap: null
    spin_penalty:
      function: spin_rad_s
      weight: 0.4
      power: 1
      cap: 3
    speed_penalty:
      function: speed_m_s
      weight: 0.1
      power: 1
      cap: 3
    stick_movement_penalty:
      function: stick_change
      weight: 0.1
      power: 1
      cap: null
algo:
  name: ppo
  learner: stable_baselines3.PPO
  envs: 16
  steps: 1000000
  action_repeat: 4
  threads: 1
  matmul_precision: highest
  reward_scale: 0.03
  final_learning_rate_ratio: 0.02
  action_noise: 0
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
  fitted:
    envs: 1024
    steps: 24000000
    params:
      batch_size: 2048
      ent_coef: 0.001
  routines:
    envs: 512
    steps: 12000000
    params:
      gamma: 0.955
      gae_lambda: 0.92
  head_start:
    envs: 1024
    steps: 3000000
    reward_scale: 0.01
    matmul_precision: medium
    params:
      gamma: 0.97
      learning_rate: 0.0006
      batch_size: 2048
      n_epochs: 2
      ent_coef: 0.001
      policy_kwargs:
        net_arch:
        - 128
        - 128
        activation_fn: ReLU
        optimizer_kwargs:
          eps: 1.0e-05
          fused: true
  one_aircraft:
    steps: 60000
    params:
      learning_rate: 0.001
      n_steps: 250
      batch_size: 50
      n_epochs: 10
      ent_coef: 0
simulator:
  name: twin
aircraft:
  format_version: 1
  name: trainer
  parameters:
    hover_throttle: 0.65
    throttle_sign: 1
    thrust_exponent: 1.7
    motor_lag_s: 0.08
    servo_lag_s: 0.04
    servo_rate: 10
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
    airspeed_gain: 0
    tail_lever_m: 0.08
    side_bias: 0
    belly_bias: 0
exam:
  name: calm
  duration_s: 0.5
  window_s: 0.5
  max_position_rms_m: 0.25
  max_altitude_rms_m: 0.15
  max_spin_rms_deg_s: 30
  settled_position_m: 0.25
  settled_altitude_m: 0.15
  release_s: 0
  release_tilt_deg: 20
  boundary:
    shape: cylinder
    limit_m: 6
    min_altitude_m: 0.3
    max_altitude_m: 6
    margin_ratio: 0.3
    near_limit_m: 0.3
  conditions:
    offset_m: 1.5
    tilt_deg: 15
    speed_m_s: 0
    spin_deg_s: 0
    mildest: 1
    released: 0
    released_s: ${..duration_s}
    spread: 0.2
    trim_spread: 0.1
    fitted_floor: 1
    sigmas: 0
    stick_bias: 0
    force_bias_m_s2: 0
    disturbance:
      wind_m_s:
      - 0
      - 0
      gust_ratio: 0
      extra_delay_s:
      - 0
      - 0
      jitter_s: 0
scorecard:
  calm:
    name: calm
    duration_s: 20
    window_s: 10
    max_position_rms_m: 0.25
    max_altitude_rms_m: 0.15
    max_spin_rms_deg_s: 30
    settled_position_m: 0.25
    settled_altitude_m: 0.15
    release_s: 0
    release_tilt_deg: 20
    boundary:
      shape: cylinder
      limit_m: 6
      min_altitude_m: 0.3
      max_altitude_m: 6
      margin_ratio: 0.3
      near_limit_m: 0.3
    conditions:
      offset_m: 1.5
      tilt_deg: 15
      speed_m_s: 0
      spin_deg_s: 0
      mildest: 1
      released: 0
      released_s: ${..duration_s}
      spread: 0.2
      trim_spread: 0.1
      fitted_floor: 1
      sigmas: 0
      stick_bias: 0
      force_bias_m_s2: 0
      disturbance:
        wind_m_s:
        - 0
        - 0
        gust_ratio: 0
        extra_delay_s:
        - 0
        - 0
        jitter_s: 0
  recovery:
    name: recovery
    duration_s: 20
    window_s: 10
    max_position_rms_m: 0.25
    max_altitude_rms_m: 0.15
    max_spin_rms_deg_s: 30
    settled_position_m: 0.25
    settled_altitude_m: 0.15
    release_s: 3
    release_tilt_deg: 20
    boundary:
      shape: cylinder
      limit_m: 6
      min_altitude_m: 0.3
      max_altitude_m: 6
      margin_ratio: 0.3
      near_limit_m: 0.3
    conditions:
      offset_m: 0
      tilt_deg: 0
      speed_m_s: 0
      spin_deg_s: 0
      mildest: 1
      released: 0
      released_s: ${..duration_s}
      spread: 0.2
      trim_spread: 0.1
      fitted_floor: 1
      sigmas: 0
      stick_bias: 0
      force_bias_m_s2: 0
      disturbance:
        wind_m_s:
        - 0
        - 0
        gust_ratio: 0
        extra_delay_s:
        - 0
        - 0
        jitter_s: 0
  gusts:
    name: gusts
    duration_s: 20
    window_s: 10
    max_position_rms_m: 0.5
    max_altitude_rms_m: 0.15
    max_spin_rms_deg_s: 30
    settled_position_m: 0.25
    settled_altitude_m: 0.15
    release_s: 0
    release_tilt_deg: 20
    boundary:
      shape: cylinder
      limit_m: 6
      min_altitude_m: 0.3
      max_altitude_m: 6
      margin_ratio: 0.3
      near_limit_m: 0.3
    conditions:
      offset_m: 1.5
      tilt_deg: 15
      speed_m_s: 0
      spin_deg_s: 0
      mildest: 1
      released: 0
      released_s: ${..duration_s}
      spread: 0.2
      trim_spread: 0.1
      fitted_floor: 1
      sigmas: 0
      stick_bias: 0
      force_bias_m_s2: 0
      disturbance:
        wind_m_s:
        - 2
        - 2
        gust_ratio: 0.25
        extra_delay_s:
        - 0
        - 0
        jitter_s: 0
  latency:
    name: latency
    duration_s: 20
    window_s: 10
    max_position_rms_m: 0.25
    max_altitude_rms_m: 0.15
    max_spin_rms_deg_s: 30
    settled_position_m: 0.25
    settled_altitude_m: 0.15
    release_s: 0
    release_tilt_deg: 20
    boundary:
      shape: cylinder
      limit_m: 6
      min_altitude_m: 0.3
      max_altitude_m: 6
      margin_ratio: 0.3
      near_limit_m: 0.3
    conditions:
      offset_m: 1.5
      tilt_deg: 15
      speed_m_s: 0
      spin_deg_s: 0
      mildest: 1
      released: 0
      released_s: ${..duration_s}
      spread: 0.2
      trim_spread: 0.1
      fitted_floor: 1
      sigmas: 0
      stick_bias: 0
      force_bias_m_s2: 0
      disturbance:
        wind_m_s:
        - 0
        - 0
        gust_ratio: 0
        extra_delay_s:
        - 0.06
        - 0.06
        jitter_s: 0.02
  square:
    name: square
    duration_s: 20
    window_s: 16
    max_position_rms_m: 0.25
    max_altitude_rms_m: 0.25
    max_spin_rms_deg_s: null
    settled_position_m: 0.25
    settled_altitude_m: 0.15
    release_s: 0
    release_tilt_deg: 20
    boundary:
      shape: cylinder
      limit_m: 6
      min_altitude_m: 0.3
      max_altitude_m: 6
      margin_ratio: 0.3
      near_limit_m: 0.3
    conditions:
      offset_m: 1.5
      tilt_deg: 15
      speed_m_s: 0
      spin_deg_s: 0
      mildest: 1
      released: 0
      released_s: ${..duration_s}
      spread: 0.2
      trim_spread: 0.1
      fitted_floor: 1
      sigmas: 0
      stick_bias: 0
      force_bias_m_s2: 0
      disturbance:
        wind_m_s:
        - 0
        - 0
        gust_ratio: 0
        extra_delay_s:
        - 0
        - 0
        jitter_s: 0
    routine:
      legs:
      - seconds: 4
      - to_m:
        - 2
        - 0
        - 0
        seconds: 4
      - to_m:
        - 2
        - 2
        - 0
        seconds: 4
      - to_m:
        - 0
        - 2
        - 0
        seconds: 4
      - to_m:
        - 0
        - 0
        - 0
        seconds: 4
      name: square
    max_error_rms_m: 0.25
  torque_roll:
    name: torque_roll
    duration_s: 20
    window_s: 16
    max_position_rms_m: 0.25
    max_altitude_rms_m: 0.25
    max_spin_rms_deg_s: 30
    settled_position_m: 0.25
    settled_altitude_m: 0.15
    release_s: 0
    release_tilt_deg: 20
    boundary:
      shape: cylinder
      limit_m: 6
      min_altitude_m: 0.3
      max_altitude_m: 6
      margin_ratio: 0.3
      near_limit_m: 0.3
    conditions:
      offset_m: 1.5
      tilt_deg: 15
      speed_m_s: 0
      spin_deg_s: 0
      mildest: 1
      released: 0
      released_s: ${..duration_s}
      spread: 0.2
      trim_spread: 0.1
      fitted_floor: 1
      sigmas: 0
      stick_bias: 0
      force_bias_m_s2: 0
      disturbance:
        wind_m_s:
        - 0
        - 0
        gust_ratio: 0
        extra_delay_s:
        - 0
        - 0
        jitter_s: 0
    routine:
      legs:
      - seconds: 4
      - spin_deg_s: -180
        seconds: 8
      - spin_deg_s: 180
        seconds: 8
      name: torque_roll
    max_error_rms_m: 0.25
    spin_settle_s: 2
pid:
  position:
  - 1.3
  - 0.3
  - 1.8
  height:
  - 5
  - 2.5
  - 4
  attitude: 3.5
  rate:
  - 8
  - 6
  max_lean_m_s2: 2.5
aircraft_file: null
seed: 0
steps: 2048
episodes: 1
init: null
resume: null
rerun: null
name: null
experiment: hoverpilot
body_axes: null
student: null
draws: exam
on_a_fit:
  conditions:
    released: 0.75
    cold: 0.2
    windy: 0.7
    disturbance:
      wind_m_s:
      - 1.5
      - 2.3
with_a_routine:
  conditions:
    released: 0.3
    windy: 0.2
  features:
  - function: target_velocity_body
    scale: 1
  - function: target_acceleration_body
    scale: 0.7
  roll_features:
  - function: target_spin
    scale: 1.5
    compress: true
schedule:
  curve_points: 40
  exams: 1
  exam_episodes: 50
  checkpoint_every_s: 15

hydra:
  run:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}
  sweep:
    dir: /somewhere/stored/extended
    subdir: ${hydra.job.num}
  launcher:
    _target_: hydra_plugins.hydra_joblib_launcher.joblib_launcher.JoblibLauncher
    n_jobs: -1
    backend: null
    prefer: processes
    require: null
    verbose: 0
    timeout: null
    pre_dispatch: 2*n_jobs
    batch_size: '1'
    temp_folder: null
    max_nbytes: null
    mmap_mode: r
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
  mode: null
  searchpath: []
  callbacks: {}
  output_subdir: null
  overrides:
    hydra:
    - hydra/preset=joblib
    - hydra.sweep.dir='/somewhere/stored/extended'
    - hydra.sweep.dir='/somewhere/stored/extended'
    task:
    - seed=0,1
    - ++reward.terms.spin_penalty.ramp={from:0,until:0.5}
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
  job:
    name: hoverpilot
    chdir: false
    override_dirname: ++reward.terms.spin_penalty.ramp={from:0,until:0.5},algo.envs=16,algo.params.batch_size=64,algo.params.policy_kwargs.net_arch=[8],episodes=1,exam.duration_s=0.5,exam.window_s=0.5,schedule.curve_points=2,schedule.exams=1,scorecard=none,seed=0,1,steps=2048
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
    - path: /somewhere/conf
      schema: hoverpilot
      provider: hoverpilot
    - path: /site-packages/hydra/conf
      schema: hoverpilot
      provider: hydra
    - path: hydra.conf
      schema: pkg
      provider: hydra
    - path: /somewhere/conf
      schema: file
      provider: main
    - path: ''
      schema: structured
      provider: schema
    output_dir: ???
    choices:
      from_files/train: found
      pid: default
      scorecard: none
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
      hydra/preset: joblib
      hydra/env: default
      hydra/callbacks: null
      hydra/job_logging: none
      hydra/hydra_logging: none
      hydra/hydra_help: default
      hydra/help: default
      hydra/sweeper: basic
      hydra/launcher: joblib
      hydra/output: default
  verbose: false
out: null
env:
  episode_s: 20
  conditions:
    released: ${preset:{routine:0.3, fit:0.75, default:0.85}}
    cold: ${preset:{fit:0.2, default:0.15}}
    catch: ${preset:{link:0, default:${if:${oc.select:exam.conditions.catch,0},0.4,0}}}
    windy: ${preset:{routine:0.2, fit:0.7, default:0.5}}
    disturbance:
      wind_m_s: ${preset:{link:[0, 0], fit:[1.5, 2.3], default:[0.5, 2.3]}}
      gust_ratio: 0.25
      extra_delay_s: ${preset:{link:[0, 0], default:[0, 0.05]}}
      jitter_s: ${preset:{link:0, default:0.015}}
    offset_m: 1.8
    tilt_deg: 22
    speed_m_s: 1.0
    spin_deg_s: 180
    mildest: 0.1
    cold_room_m: 0.64
    released_s: 5
    ramp: null
    spread: 0.25
    trim_spread: 0.12
    fitted_floor: 0.5
    sigmas: 2
    stick_bias: 0.05
    force_bias_m_s2: 0.2
  readiness:
    restart: reposition
    open_air_m: null
    timeout_s: ${if:${is:${simulator.name},realflight},3600,60}
    hold:
    - 0
    - 0
    - 0.65
    - 0
    spawn_throttle: 0.85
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
  observation:
    name: ${file_name:env/observation}
    limit: 15
    features:
      position_error_body:
        scale: 0.5
        compress: true
      error_integral_body:
        scale: 0.4
      velocity_body:
        scale: 0.5
        compress: true
      gravity_body:
        scale: 0.3
      body_rates:
        scale: 0.7
        compress: true
      recent_actions:
        params:
          count: 3
  boundary:
    shape: cylinder
    limit_m: 6
    min_altitude_m: 0.3
    max_altitude_m: 6
    margin_ratio: 0.3
    near_limit_m: 0.3
  controls:
  - aileron
  - elevator
  - throttle
  - rudder
  target: null
  rate_hz: 50
  terminations: {}
routine:
  name: ${file_name:routine}
  legs: []
reward:
  name: ${file_name:reward}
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
      ramp:
        from: 0
        until: 0.5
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
  name: ${file_name:algo}
  learner: stable_baselines3.PPO
  envs: 16
  steps: ${preset:{link:60_000, teacher:3_000_000, fit:24_000_000, routine:12_000_000,
    default:1_000_000}}
  action_repeat: 4
  threads: 1
  matmul_precision: ${preset:{teacher:medium, default:highest}}
  normalize_reward: true
  reward_scale: ${preset:{teacher:0.035, default:0.03}}
  final_learning_rate_ratio: ${preset:{fine_tune:0.15, default:0.02}}
  action_noise: 0
  params:
    gamma: ${preset:{teacher:0.97, fine_tune:0.93, link:0.965, routine:0.955, default:0.965}}
    gae_lambda: ${preset:{teacher:0.87, fine_tune:0.8, link:0.87, routine:0.92, default:0.87}}
    learning_rate: ${preset:{link:1e-3, teacher:6e-4, default:4e-3}}
    n_steps: ${preset:{fine_tune:125, link:250, default:16}}
    batch_size: 64
    n_epochs: ${preset:{link:10, teacher:2, default:3}}
    ent_coef: ${preset:{link:0, teacher:0.001, fit:0.001, default:0.003}}
    policy_kwargs:
      net_arch:
      - 8
      activation_fn: ReLU
      log_std_init: ${if:${oc.select:init,null},null,-0.5}
      optimizer_kwargs:
        eps: 1.0e-05
        fused: true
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
  name: ${file_name:exam}
  duration_s: 0.5
  window_s: 0.5
  max_position_rms_m: 0.25
  max_altitude_rms_m: 0.15
  max_spin_rms_deg_s: 30
  settled_position_m: 0.25
  settled_altitude_m: 0.15
  release_s: 0
  release_tilt_deg: 20
  ladder: null
  at_most: {}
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
    catch: 0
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
scorecard: {}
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
seeds: null
max_runs: 100
steps: 2048
episodes: 1
init: null
resume: null
rerun: null
name: null
experiment: ${oc.env:MLFLOW_EXPERIMENT_NAME,hoverpilot}
body_axes: ${begins_classic:${env.observation}}
student: null
draws: exam
routine_features: '${if:${init},[],${preset:{ rolling_routine: [ {function: target_velocity_body,
  scale: 1}, {function: target_acceleration_body, scale: 0.7}, {function: target_spin,
  scale: 1.5, compress: true}], routine: [ {function: target_velocity_body, scale:
  1}, {function: target_acceleration_body, scale: 0.7}], default: []}}}'
schedule:
  curve_points: 2
  exams: 1
  exam_episodes: ${preset:{link:2, default:30}}
  keep: ${preset:{link:${if:${.exams},best,last}, default:last}}
  checkpoint_every_s: 15

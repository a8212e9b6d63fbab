name: ppo
learner: stable_baselines3.PPO
envs: 256
steps: 1_000_000                 # of the task, over all aircraft
action_repeat: 4                 # steps for which the learner holds a decision; a saved policy acts at every step
threads: 1
matmul_precision: highest        # `medium` lets PyTorch multiply in bfloat16, on a CPU that can
reward_scale: 0.03               # what the learner sees; every logged reward is unscaled
final_learning_rate_ratio: 0.02  # the rate falls in a line to this share of itself
action_noise: 0

params:  # the learner's keyword arguments, which count decisions
  gamma: 0.965
  gae_lambda: 0.87
  learning_rate: 4e-3
  n_steps: 16
  batch_size: 1024
  n_epochs: 3
  ent_coef: 0.003
  policy_kwargs:
    net_arch: [64, 64]
    activation_fn: ReLU
    log_std_init: -0.5
    optimizer_kwargs: {eps: 1e-5, fused: true}

fitted:  # replaces the above on a fitted aircraft, whose gusts and recoveries take longer to learn than its hover
  envs: 1024
  steps: 24_000_000
  params: {batch_size: 2048, ent_coef: 0.001}

routines:  # with a routine; on a fitted aircraft, `fitted` goes on top
  envs: 512
  steps: 12_000_000
  params: {gamma: 0.955, gae_lambda: 0.92}

head_start:  # with init=generalist, in place of the last two. The network and the reward's scale are its teacher's.
  envs: 1024
  steps: 3_000_000
  reward_scale: 0.01
  matmul_precision: medium
  params:
    gamma: 0.97
    learning_rate: 6e-4
    batch_size: 2048
    n_epochs: 2
    ent_coef: 0.001
    policy_kwargs: {net_arch: [128, 128], activation_fn: ReLU, optimizer_kwargs: {eps: 1e-5, fused: true}}

one_aircraft:  # replaces the above over the Link
  steps: 60_000
  params:
    learning_rate: 1e-3
    n_steps: 250
    batch_size: 50
    n_epochs: 10
    ent_coef: 0

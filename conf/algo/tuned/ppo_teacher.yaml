steps: 3_000_000
action_repeat: 4
matmul_precision: medium
reward_scale: 0.035
muon_rate_ratio: 0
params:
  gamma: 0.97
  gae_lambda: 0.87
  n_steps: 16
  learning_rate: 6e-4
  batch_size: 2048
  ent_coef: 0.001
  policy_kwargs:
    net_arch: [128, 128]

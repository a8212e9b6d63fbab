defaults: [ppo_link, _self_]

final_learning_rate_ratio: 0.15
params:
  gamma: 0.93
  gae_lambda: 0.8
  n_steps: 125
  batch_size: 125
  policy_kwargs:
    net_arch: null  # that of the init= policy

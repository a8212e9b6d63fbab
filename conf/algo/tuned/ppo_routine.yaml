steps: 12_000_000
action_repeat: 4
params:
  n_steps: 16
  gamma: 0.955
  gae_lambda: 0.92

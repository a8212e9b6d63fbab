envs: 512
steps: 12_000_000
params:
  gamma: 0.955
  gae_lambda: 0.92

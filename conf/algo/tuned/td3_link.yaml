defaults: [td3_fit, _self_]

envs: 1
steps: 30_000
params:
  learning_rate: 3e-4
  learning_starts: 250
  train_freq: [1, episode]  # it never updates in the air
  gradient_steps: -1  # one for each decision of the episode

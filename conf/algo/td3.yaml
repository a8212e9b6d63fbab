# ppo.yaml explains the keys. tuned/td3_<regime>.yaml has those that differ outside regime=twin.
defaults:
  - _self_
  - optional tuned@_here_: td3_${regime}

name: ${hydra:runtime.choices.algo}
learner: stable_baselines3.TD3
envs: 64
steps: 1_800_000
action_repeat: 4
threads: 1
normalize_reward: true
reward_scale: 0.1
final_learning_rate_ratio: 0.02
action_noise: 0.35

params:
  gamma: 0.94
  learning_rate: 3e-3
  buffer_size: 150_000
  learning_starts: 3000
  batch_size: 256
  tau: 0.2
  target_policy_noise: 0.25
  train_freq: 1
  gradient_steps: 2
  n_steps: 3
  policy_kwargs:
    net_arch: [64, 64]
    activation_fn: ReLU
    optimizer_kwargs: {fused: true}

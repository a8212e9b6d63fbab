# ppo.yaml explains the keys. tuned/td3_<regime>.yaml has those that differ outside regime=twin.
defaults:
  - _self_
  - optional tuned@_here_: td3_${regime}

name: ${hydra:runtime.choices.algo}
learner: stable_baselines3.TD3
envs: 512
steps: 2_500_000
action_repeat: 6
threads: 1
normalize_reward: true
reward_scale: 0.01
final_learning_rate_ratio: 0.02
muon_rate_ratio: 4
action_noise: 0.35

params:
  gamma: 0.95
  learning_rate: 5e-3
  buffer_size: 60_000
  learning_starts: 3000
  batch_size: 512
  tau: 0.3
  target_policy_noise: 0.25
  train_freq: 1
  gradient_steps: 2
  n_steps: 2
  policy_kwargs:
    net_arch: [64, 64]
    activation_fn: ReLU
    optimizer_kwargs: {fused: true}

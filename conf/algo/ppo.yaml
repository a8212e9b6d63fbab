# ${preset:{...}} takes the first of its cases that holds; docs/training.md lists them. A plain value of yours,
# typed or in your own file, replaces the whole preset.
name: ${file_name:algo}
learner: stable_baselines3.PPO
envs: ${preset:{link:1, teacher:1024, fit:1024, routine:512, default:256}}
# Of the task, over all aircraft. A fitted aircraft's gusts and recoveries take longer to learn than its hover.
steps: ${preset:{link:60_000, teacher:3_000_000, fit:24_000_000, routine:12_000_000, default:1_000_000}}
action_repeat: 4                 # steps for which the learner holds a decision; a saved policy acts at every step
threads: 1
matmul_precision: ${preset:{teacher:medium, default:highest}}  # `medium` lets PyTorch multiply in bfloat16
normalize_reward: true           # the learner sees every design at the size of `balanced`,
reward_scale: ${preset:{teacher:0.035, default:0.03}}  # times this. Every logged reward is unscaled.
final_learning_rate_ratio: 0.02  # the rate falls in a line to this share of itself
action_noise: 0

params:  # the learner's keyword arguments, which count decisions
  gamma: ${preset:{teacher:0.97, link:0.965, routine:0.955, default:0.965}}
  gae_lambda: ${preset:{teacher:0.87, link:0.87, routine:0.92, default:0.87}}
  learning_rate: ${preset:{link:1e-3, teacher:6e-4, default:4e-3}}
  n_steps: ${preset:{link:250, default:16}}
  batch_size: ${preset:{link:50, teacher:2048, fit:2048, default:1024}}
  n_epochs: ${preset:{link:10, teacher:2, default:3}}
  ent_coef: ${preset:{link:0, teacher:0.001, fit:0.001, default:0.003}}
  policy_kwargs:
    net_arch: ${preset:{teacher:[128, 128], default:[64, 64]}}
    activation_fn: ReLU
    log_std_init: ${preset:{init:null, default:-0.5}}  # null keeps the exploration of the init= policy
    optimizer_kwargs: {eps: 1e-5, fused: true}

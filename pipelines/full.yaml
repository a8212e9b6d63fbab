# The study behind the tables in docs/rewards.md: `make study`. It stays in the twin, on aircraft=trainer.
designs:
  balanced: [reward=balanced]
  tuned: [reward=tuned]
  aggressive: [reward=aggressive]
  smooth: [reward=smooth]
  resilient: [reward=resilient]
  classic: [reward=classic]
  naive: [reward=naive]
  classic-observation: [reward=balanced, env/observation=classic]
  aggressive-sac: [reward=aggressive, algo=sac]
seeds: [0, 1, 2, 3, 4]

collect: null
train: {simulator: twin}
evaluate: null

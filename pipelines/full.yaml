# Every shipped design and algorithm, for `make study`. It stays in the twin, on aircraft=trainer.
designs:
  balanced: [reward=balanced]
  tuned: [reward=tuned]
  aggressive: [reward=aggressive]
  smooth: [reward=smooth]
  resilient: [reward=resilient]
  classic: [reward=classic]
  naive: [reward=naive]
  versatile: [reward=versatile]
  classic-12-values: [reward=classic, env/observation=classic]
  balanced-sac: [algo=sac]
  balanced-td3: [algo=td3]
  aggressive-sac: [reward=aggressive, algo=sac]
seeds: [0, 1, 2, 3, 4]

collect: null
train: {simulator: twin}
evaluate: null

# Every shipped design and algorithm, for `make study`. It stays in the twin, on aircraft=trainer.
# resilient, versatile and catching are made for longer runs, and at a million steps their scores are mostly luck.
designs:
  balanced: [reward=balanced]
  tuned: [reward=tuned]
  aggressive: [reward=aggressive]
  smooth: [reward=smooth]
  classic: [reward=classic]
  kernels: [reward=kernels]
  naive: [reward=naive]
  classic-12-values: [reward=classic, env/observation=classic]
  balanced-sac: [algo=sac]
  balanced-td3: [algo=td3]
  aggressive-sac: [reward=aggressive, algo=sac]
  balanced-4M: [reward=balanced, steps=4_000_000]
  tuned-4M: [reward=tuned, steps=4_000_000]
  aggressive-4M: [reward=aggressive, steps=4_000_000]
  smooth-4M: [reward=smooth, steps=4_000_000]
  resilient-4M: [reward=resilient, steps=4_000_000]
  classic-4M: [reward=classic, steps=4_000_000]
  naive-4M: [reward=naive, steps=4_000_000]
  versatile-4M: [reward=versatile, steps=4_000_000]
  catching-4M: [reward=catching, steps=4_000_000]
seeds: [0, 1, 2, 3, 4]

collect: null
train: {simulator: twin}
evaluate: null

# Every shipped design and algorithm, for `make study`. It stays in the twin, on aircraft=trainer.
# resilient, versatile and catching are made for longer runs, so they get more steps.
designs:
  precise: [reward=precise]
  balanced: [reward=balanced]
  tuned: [reward=tuned]
  aggressive: [reward=aggressive]
  smooth: [reward=smooth]
  classic: [reward=classic]
  kernels: [reward=kernels]
  naive: [reward=naive]
  classic-12-values: [reward=classic, env/observation=classic]
  precise-sac: [algo=sac]
  precise-td3: [algo=td3]
  aggressive-sac: [reward=aggressive, algo=sac]
  resilient-4M: [reward=resilient, steps=4_000_000]
  versatile-4M: [reward=versatile, steps=4_000_000]
  catching-4M: [reward=catching, steps=4_000_000]
seeds: [0, 1, 2, 3, 4]

collect: null
train: {simulator: twin}
evaluate: null

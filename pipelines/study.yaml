# The study that `dvc repro` runs: every design, times every seed.
designs:  # a name, and any overrides of `train`
  balanced: [reward=balanced]
  aggressive: [reward=aggressive]
  smooth: [reward=smooth]
  naive: [reward=naive]
seeds: [0, 1, 2, 3, 4]
rank_by: null           # as `compare` takes it

# Each stage's simulator is twin, emulator or realflight. collect and evaluate may be null.
collect: {simulator: emulator, overrides: [seconds=120]}
train: {simulator: twin, overrides: [steps=3200000, algo.envs=256, algo.params.batch_size=1024]}
evaluate: {simulator: emulator, overrides: []}

# For every stage whose simulator is the emulator. On an easy airframe such as sport, most designs score alike.
emulator: [simulator.physics=jsbsim, simulator.airframe=giant]

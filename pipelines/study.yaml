# The study that `dvc repro` runs: every design, times every seed.
designs:  # a name, and any overrides of `train`
  precise: [reward=precise]
  balanced: [reward=balanced]
  aggressive: [reward=aggressive]
  naive: [reward=naive]
seeds: [0, 1, 2, 3, 4]
pilots: [pid, generalist]  # these need no training, and take the designs' exams: those of `evaluate`, or else those after training
rank_by: null              # as `compare` takes it; null ranks by the exams of `evaluate`

# Each stage's simulator is twin, emulator or realflight. collect and evaluate may be null.
collect: {simulator: emulator, overrides: [seconds=60]}
train: {simulator: twin, overrides: []}
evaluate: {simulator: emulator, exams: [calm, recovery, gusts], overrides: [episodes=3]}

# For every stage whose simulator is the emulator.
emulator: [simulator.physics=jsbsim, simulator.airframe=sport]

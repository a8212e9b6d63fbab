designs:  # a name, and any overrides of `hoverpilot train`
  precise: [reward=precise]
  mine: [reward=mine]
seeds: [0, 1, 2]
pilots: [pid]  # these need no training, and take the same exams as the designs

# Each stage's simulator is twin, emulator or realflight.
collect: null  # {simulator: realflight} fits the twin to your aircraft first
train: {simulator: twin, overrides: []}
evaluate: null  # {simulator: realflight} also examines each policy there

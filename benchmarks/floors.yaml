# The least that each design of pipelines/full.yaml may score, over its five seeds: `calm` success at worst and at
# the median, the scorecard's median, and at most this median `calm` error.
balanced: {}
tuned: {}
aggressive: {}
smooth: {}
resilient: {}
classic: {}
naive: {}
versatile: {}
classic-12-values: {}
balanced-sac: {}
balanced-td3: {}
aggressive-sac: {}

# The least that each design of pipelines/full.yaml may score, over its five seeds: `calm` success at worst and at
# the median, the scorecard's median, and at most this median `calm` error.
balanced: {worst_calm: 0.95, calm: 0.99, scorecard: 0.88, error_m: 0.035}
tuned: {worst_calm: 0.95, calm: 0.99, scorecard: 0.88, error_m: 0.025}
aggressive: {worst_calm: 0.95, calm: 0.99, scorecard: 0.88, error_m: 0.03}
smooth: {worst_calm: 0.95, calm: 0.99, scorecard: 0.79, error_m: 0.045}
resilient: {calm: 0.95, scorecard: 0.8, error_m: 0.16}
classic: {worst_calm: 0.9, calm: 0.99, scorecard: 0.75, error_m: 0.08}
naive: {} # it is meant to fail
versatile: {calm: 0.4, scorecard: 0.6, error_m: 0.25} # it is meant for longer runs
classic-12-values: {worst_calm: 0.9, calm: 0.99, scorecard: 0.72, error_m: 0.11}
balanced-sac: {worst_calm: 0.95, calm: 0.99, scorecard: 0.79, error_m: 0.05}
balanced-td3: {worst_calm: 0.95, calm: 0.99, scorecard: 0.79, error_m: 0.05}
aggressive-sac: {worst_calm: 0.95, calm: 0.99, scorecard: 0.79, error_m: 0.045}

# The least that each design of pipelines/full.yaml may score over its five seeds: `calm` success at worst and on
# average, the scorecard's mean score, and at most this mean `calm` error.
precise: {worst_calm: 0.95, calm: 0.99, score: 74, error_m: 0.03}
balanced: {worst_calm: 0.95, calm: 0.99, score: 74, error_m: 0.04}
tuned: {worst_calm: 0.95, calm: 0.99, score: 74, error_m: 0.03}
aggressive: {worst_calm: 0.95, calm: 0.99, score: 75, error_m: 0.035}
smooth: {worst_calm: 0.95, calm: 0.99, score: 69, error_m: 0.07}
classic: {worst_calm: 0.9, calm: 0.99, score: 69, error_m: 0.08}
kernels: {worst_calm: 0.95, score: 73}
naive: {} # it is meant to fail
classic-12-values: {calm: 0.9, score: 46, error_m: 0.14}
precise-sac: {worst_calm: 0.95, calm: 0.99, score: 65, error_m: 0.05}
precise-td3: {worst_calm: 0.95, calm: 0.99, score: 67, error_m: 0.05}
aggressive-sac: {worst_calm: 0.95, calm: 0.99, score: 64, error_m: 0.045}
resilient-4M: {worst_calm: 0.99, score: 69}
versatile-4M: {worst_calm: 0.99, score: 68}
catching-4M: {worst_calm: 0.99, score: 70}

designs: {keen: [reward=aggressive]}
seeds: [0]
pilots: [pid]
collect: {simulator: realflight, overrides: [simulator.port=28183, seconds=22]}
train: {simulator: twin, overrides: ["steps=2048", "algo.envs=16", "algo.params.batch_size=64", "algo.params.policy_kwargs.net_arch=[8]", "schedule.exams=1", "schedule.curve_points=2", "exam.duration_s=0.5", "exam.window_s=0.5", "episodes=1", "scorecard=none", ]}
evaluate: {simulator: realflight, overrides: [simulator.port=28183, "exam.duration_s=0.5", "exam.window_s=0.5", "episodes=1", ]}

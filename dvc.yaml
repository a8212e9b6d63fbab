# `plan` resolves conf/ into one file for each later stage, so an edit reruns only the designs that it changes.
# Each file also holds a hash of the source, except that of a `collect` on RealFlight.
vars:
  - pipelines/study.yaml
  - run: python src/run_study.py pipelines/study.yaml --out results --stage

params:  # for `dvc params diff` and `dvc exp show`
  - conf/reward
  - conf/algo

stages:
  plan:
    cmd: ${run} plan
    deps: [conf, pipelines, src/hoverpilot]
    outs: [results/plan]

  collect:
    cmd: ${run} collect
    deps: [results/plan/collect.yaml]
    outs: [results/collect]

  identify:
    cmd: ${run} identify
    deps: [results/plan/identify.yaml, results/collect]
    outs: [results/identify]

  train:
    foreach: ${designs}
    do:
      cmd: ${run} train/${key}
      deps:
        - results/plan/train/${key}.yaml
        - results/identify
      outs:
        - results/train/${key}: {persist: true}  # so that a new seed trains alone

  evaluate:
    foreach: ${designs}
    do:
      cmd: ${run} evaluate/${key}
      deps:
        - results/plan/evaluate/${key}.yaml
        - results/train/${key}
      outs:
        - results/evaluate/${key}: {persist: true}

  compare:
    cmd: ${run} report
    deps: [results/plan/report.yaml, results/train, results/evaluate]
    outs:
      - results/report/report.html
      - results/report/metrics.json
      - results/report/plots: {cache: false}
    metrics:
      - results/metrics: {cache: false}

plots:
  - results/report/plots/ranking.csv:
      template: bar_horizontal
      x: score
      y: design
      title: The score that ranks
  - results/report/plots/learning.csv:
      template: pipelines/learning.vega.json
      x: step
      y: score
      title: Exams during training
  - results/report/plots/terms.csv:
      template: pipelines/terms.vega.json
      x: step
      y: value
      title: Reward terms, and the unweighted measures behind them

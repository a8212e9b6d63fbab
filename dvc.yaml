# `plan` resolves conf/ into one file for each later stage, so an edit reruns only the designs that it changes.
vars:
  - pipelines/study.yaml
  - run: python -m hoverpilot.pipeline pipelines/study.yaml --out results --stage

stages:
  plan:
    cmd: ${run} plan
    deps: [conf, pipelines, src/hoverpilot]
    outs: [results/plan]

  collect:  # its plan holds a hash of the source, unless it flies RealFlight
    cmd: ${run} collect
    deps: [results/plan/collect.yaml]
    outs: [results/collect]

  identify:
    cmd: ${run} identify
    deps: [results/plan/identify.yaml, results/collect, src/hoverpilot]
    outs: [results/identify]

  train:
    foreach: ${designs}
    do:
      cmd: ${run} train/${key}
      deps:
        - results/plan/train/${key}.yaml
        - results/identify
        - src/hoverpilot
      outs:
        - results/train/${key}

  evaluate:
    foreach: ${designs}
    do:
      cmd: ${run} evaluate/${key}
      deps:
        - results/plan/evaluate/${key}.yaml
        - results/train/${key}
        - src/hoverpilot
      outs:
        - results/evaluate/${key}

  compare:
    cmd: ${run} report
    deps: [results/plan/report.yaml, results/train, results/evaluate, src/hoverpilot]
    outs:
      - results/report/report.html
      - results/report/metrics.json
      - results/report/plots: {cache: false}
    metrics:
      - results/metrics: {cache: false}

plots:
  - results/report/plots/ranking.csv:
      template: bar_horizontal
      x: success_rate
      y: design
      title: Success rate in the exam that ranks
  - results/report/plots/learning.csv:
      template: pipelines/learning.vega.json
      x: step
      y: success_rate
      title: Exams during training

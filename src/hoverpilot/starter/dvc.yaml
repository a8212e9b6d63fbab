# `plan` resolves conf/ into one file for each later stage, so an edit reruns only the designs that it changes.
vars:
  - pipelines/study.yaml
  - run: python -m hoverpilot.pipeline pipelines/study.yaml --out results --stage

params:
  - conf/reward

stages:
  plan:
    cmd: ${run} plan
    deps: [conf, pipelines]
    outs: [results/plan]
    always_changed: true  # so that it sees a new version of HoverPilot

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
        - results/train/${key}: {persist: true}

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
    outs: [results/report]
    metrics:
      - results/metrics: {cache: false}

# `plan` resolves conf/, and every file that it names, into one file for each later stage. It always runs, and
# an edit then reruns only the stages whose file it changes. Outputs persist, so that a stage does only the jobs
# that it lacks, and nothing is flown twice.
vars:
  - pipelines/study.yaml  # the study to run
  - run: python src/run_study.py --out results --stage

params:  # for `dvc params diff` and `dvc exp show`
  - results/params.yaml  # every setting that runs, as `plan` resolves it
  - conf/reward
  - conf/algo

stages:
  plan:
    cmd: ${run} plan
    always_changed: true
    outs:
      - results/plan
      - results/plans.json
      - results/params.yaml: {cache: false}

  collect:
    cmd: ${run} collect
    deps: [results/plan/collect.yaml]
    outs:
      - results/collect: {persist: true}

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
        - results/collect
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

  pilots:
    cmd: ${run} pilots
    deps: [results/plan/pilots.yaml, results/identify]
    outs:
      - results/pilots: {persist: true}

  compare:
    cmd: ${run} report
    deps: [results/plan/report.yaml, results/plans.json, results/train, results/evaluate, results/pilots]
    outs:
      - results/report/report.html
      - results/report/metrics.json
      - results/report/runs.csv
      - results/report/verdict.md: {cache: false}
      - results/report/plots: {cache: false}
    metrics:
      - results/metrics: {cache: false}

plots:
  - results/report/plots/ranking.csv:
      template: bar_horizontal_sorted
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

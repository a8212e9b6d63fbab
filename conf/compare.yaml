defaults:
  - base
  - _self_

runs: ???  # a folder that holds finished runs
rank_by: null  # scorecard, an exam such as recovery, or a column such as emulator/calm; null takes the study's, or else the scorecard
baseline: null  # the design to compare the others with; null takes the study's, or else the leader
margin: null  # designs within this many points of each other count as the same; null takes the study's, or else 3
experiment: ${oc.env:MLFLOW_EXPERIMENT_NAME,hoverpilot}  # the MLflow experiment to log to

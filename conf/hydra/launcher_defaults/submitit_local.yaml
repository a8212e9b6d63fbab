# @package hydra.launcher
cpus_per_task: ${oc.select:algo.threads,1}
timeout_min: 30

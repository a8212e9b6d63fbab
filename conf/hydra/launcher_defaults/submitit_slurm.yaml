# @package hydra.launcher
# hydra/launcher=submitit_slurm. Add your cluster's own, such as hydra.launcher.partition=cpu.
cpus_per_task: ${oc.select:algo.threads,1}
mem_gb: 2
timeout_min: 30
signal_delay_s: 30

defaults:
  - base
  - _self_

policy: ???  # a folder, which is then the default out=; generalist; or one of MLflow's URIs
out: ${preset:{local_policy:${policy}, default:null}}

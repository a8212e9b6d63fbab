defaults:
  - base
  - _self_

policy: ???  # a run's folder, generalist, or an MLflow URI
out: ${preset:{local_policy:${policy}, default:null}}  # where to write policy.onnx; by default, the policy's own folder

defaults:
  - base
  - _self_

policy: ???  # a run's folder, generalist, or an MLflow URI
out: ${if:${is_local:${policy}},${policy},null}  # where to write policy.onnx; by default, the policy's own folder

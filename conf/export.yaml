defaults:
  - base
  - _self_

policy: ???  # a run's folder, generalist, or an MLflow URI
out: null  # where to write policy.onnx; null is the policy's own folder, if it is one of yours

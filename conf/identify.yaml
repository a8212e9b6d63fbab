defaults:
  - base
  - aircraft: trainer  # the unfitted twin, whose error is reported beside the fit's
  - fit: default
  - _self_

flights: ???  # a folder of recorded flights, as `collect` writes

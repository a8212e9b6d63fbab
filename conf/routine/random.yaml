# For training: one policy then flies every routine.
random:
  seconds: [2.5, 5]
  moving: 0.55            # the share of legs that go somewhere,
  rolling: 0.4            # and the share that roll
  reach_m: 2
  up_m: 1.5
  speed_m_s: [0.3, 0.65]  # a leg's mean
  spin_deg_s: 240

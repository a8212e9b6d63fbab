legs:
  - {seconds: 4}
  - {around_m: [1, 0], turns: 1, seconds: 14}  # about that centre, clockwise from above

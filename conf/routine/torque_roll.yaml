legs:
  - {seconds: 4}
  - {spin_deg_s: -180, seconds: 8}  # to the left, with the propeller's torque
  - {spin_deg_s: 180, seconds: 8}

# Found by `hoverpilot search reward=balanced search=shapes trials=70 final_seeds=8`.
terms:
  position_penalty: {function: horizontal_error_m, weight: 2.1, power: 0.55, cap: 4.1}
  altitude_penalty: {function: altitude_error_m, weight: 0.32, power: 1, cap: 1.7}
  attitude_penalty: {function: tilt_deg, weight: 0.0059, power: 1, cap: 45}
  boundary_proximity_penalty: {function: boundary_proximity, weight: 0.59, power: 1, cap: 1}
  terminal_penalty: {kind: terminal, weight: -68}
  alive_bonus: {function: alive, kind: bonus, weight: 4.9, power: 1, cap: null}
  spin_penalty: {function: spin_rad_s, weight: 0.6, power: 1, cap: 3}
  speed_penalty: {function: speed_m_s, weight: 0.1, power: 1, cap: 3}
  stick_movement_penalty: {function: stick_change, weight: 0.031, power: 1, cap: null}

# Found by `hoverpilot search`. trial1 meets the goal best on fresh seeds, with a mean calm/position_rms_m 1.02, calm/stick_movement 0.502.
terms:
  position_penalty: {function: horizontal_error_m, weight: 2.1, power: 0.5, cap: 6}
  altitude_penalty: {function: altitude_error_m, weight: 0.9, power: 1, cap: 1.5}
  attitude_penalty: {function: tilt_deg, weight: 0.0067, power: 1, cap: 45}
  boundary_proximity_penalty: {function: boundary_proximity, weight: 0.34, power: 1, cap: 1}
  terminal_penalty: {kind: terminal, weight: -67}
  alive_bonus: {function: alive, kind: bonus, weight: 6, power: 1, cap: null}
  spin_penalty: {function: spin_rad_s, weight: 0.6, power: 1, cap: 3}
  speed_penalty: {function: speed_m_s, weight: 0.067, power: 1, cap: 3}
  stick_movement_penalty: {function: stick_change, weight: 0.067, power: 1, cap: null}

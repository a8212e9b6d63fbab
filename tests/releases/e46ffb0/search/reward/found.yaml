# Found by `hoverpilot search`. No design that it tried has learnt to hover. Give it more steps=, or a better start.
terms:
  position_penalty: {function: horizontal_error_m, weight: 1.4, power: 0.5, cap: 6}
  altitude_penalty: {function: altitude_error_m, weight: 0.6, power: 1, cap: 1.5}
  attitude_penalty: {function: tilt_deg, weight: 0.01, power: 1, cap: 45}
  boundary_proximity_penalty: {function: boundary_proximity, weight: 0.5, power: 1, cap: 1}
  terminal_penalty: {kind: terminal, weight: -100}
  alive_bonus: {function: alive, kind: bonus, weight: 4, power: 1, cap: null}
  spin_penalty: {function: spin_rad_s, weight: 0.4, power: 1, cap: 3}
  speed_penalty: {function: speed_m_s, weight: 0.1, power: 1, cap: 3}
  stick_movement_penalty: {function: stick_change, weight: 0.1, power: 1, cap: null}

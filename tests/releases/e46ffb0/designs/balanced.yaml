# The five, plus a bonus for staying up and penalties on spin, speed and stick movement.
defaults: [classic, _self_]

terms:
  position_penalty: {weight: 1.4, power: 0.5, cap: 6}  # a root pulls hard near the target, and still pulls far off
  altitude_penalty: {weight: 0.6}
  attitude_penalty: {function: tilt_deg, cap: 45}
  terminal_penalty: {weight: -100}
  alive_bonus: {function: alive, kind: bonus, weight: 4, power: 1, cap: null}
  spin_penalty: {function: spin_rad_s, weight: 0.4, power: 1, cap: 3}
  speed_penalty: {function: speed_m_s, weight: 0.1, power: 1, cap: 3}
  stick_movement_penalty: {function: stick_change, weight: 0.1, power: 1, cap: null}

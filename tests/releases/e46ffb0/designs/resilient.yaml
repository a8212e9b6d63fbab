# For a marginal aircraft: in an upset, only the ground lost counts.
defaults: [balanced, _self_]

terms:
  position_penalty: {weight: 2, cap: 0.5}
  error_ahead_penalty: {function: error_ahead_m, weight: 1.4, power: 1, cap: 9}
  altitude_penalty: {weight: 1, power: 0.5, cap: 0.4}  # a climb puts air over the tail
  attitude_penalty: {weight: 0}
  spin_penalty: {function: spin_near_target_rad_s, weight: 0.7}  # a roll can bring the stronger surface to bear
  speed_penalty: {weight: 0}
  alive_bonus: {weight: 12}
  terminal_penalty: {weight: -300}

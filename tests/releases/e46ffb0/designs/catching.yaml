# `versatile`, for a catch from any attitude that loses little height. The generalist has it.
defaults: [versatile, _self_]

terms:
  position_penalty: {weight: 3, cap: 1.5}  # or it gives way to a gust, as it does when it catches
  sink_penalty: {function: sink_m_s, weight: 1.2, power: 1, cap: 12}
  attitude_penalty: {weight: 0.0003, power: 2, cap: 180}  # as a square, it leaves a lean into the wind alone
  speed_penalty: {weight: 0.015, power: 2, cap: 20}
  roll_rate_penalty: {function: spin_near_target_rad_s, weight: 0.9, power: 0.5, cap: 1}  # the last 10% of a roll
  alive_bonus: {weight: 18}

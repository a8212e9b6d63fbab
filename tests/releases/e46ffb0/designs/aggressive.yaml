# Back to the target soonest, whatever it costs in stick movement.
defaults: [balanced, _self_]

terms:
  position_penalty: {weight: 2.0, power: 0.8, cap: 3}
  altitude_penalty: {weight: 1.0}
  attitude_penalty: {weight: 0.005}
  alive_bonus: {weight: 5}
  speed_penalty: {weight: 0.05}
  stick_movement_penalty: {weight: 0}

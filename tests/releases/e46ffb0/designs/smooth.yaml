# The least stick movement that still passes.
defaults: [balanced, _self_]

terms:
  attitude_penalty: {weight: 0.02}
  alive_bonus: {weight: 6}
  speed_penalty: {weight: 0.7}
  stick_movement_penalty: {weight: 2.0}

# The least stick movement that still passes.
defaults: [balanced, _self_]

terms:
  attitude_penalty: {weight: 0.02}
  speed_penalty: {weight: 0.4}
  stick_movement_penalty: {weight: 0.6}

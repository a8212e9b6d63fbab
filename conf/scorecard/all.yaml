# The exams that a policy takes after training in the twin. exam= joins them, in place of its namesake.
defaults:
  - /exam@calm: calm
  - /exam@recovery: recovery
  - /exam@gusts: gusts
  - /exam@latency: latency
  - /exam@wind_limit: wind_limit
  - /exam@upset_limit: upset_limit
  - /exam@square: square
  - /exam@torque_roll: torque_roll
  - _self_

# null skips every exam over the Link. In the twin, it skips a routine or a roll unless training has one.
calm: {skip: null}
recovery: {skip: null}
gusts: {skip: null}
latency: {skip: null}
wind_limit: {skip: null}
upset_limit: {skip: null}
square: {skip: null}
torque_roll: {skip: null}

# The exams that a policy takes after training in the twin. exam= joins them, in place of its namesake.
defaults:
  - /exam@calm: calm
  - /exam@recovery: recovery
  - /exam@gusts: gusts
  - /exam@latency: latency
  - /exam@square: square            # these two, only after training on a routine that moves or rolls
  - /exam@torque_roll: torque_roll

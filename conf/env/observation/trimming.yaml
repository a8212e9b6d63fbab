# `body`, and the integral of the spin. It spins less on an aircraft whose aileron trim is not the twin's.
defaults: [body, _self_]
features:
  spin_integral: {scale: 1.33}

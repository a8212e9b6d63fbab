# `body`, with the integral of the spin, and with two actions that lie further apart in place of three.
defaults: [body, _self_]
features:
  recent_actions: {params: {count: 2, every: 4}}
  spin_integral: {scale: 0.4}

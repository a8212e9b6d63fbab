# `body`, when no observation is chosen. `autotune` is then free to take the generalist's.
defaults: [body, _self_]

name: body

# `calm`, when no exam is chosen. `search` then ranks on the whole scorecard.
defaults: [calm, _self_]

name: calm

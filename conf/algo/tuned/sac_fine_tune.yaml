defaults: [sac_link, _self_]

steps: 12_000
moved_targets_m: []
ground_updates: 0

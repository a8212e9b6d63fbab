defaults: [sac_link, _self_]

steps: 12_000

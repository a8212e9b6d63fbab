# `calm`, after a sideways shove that grows from episode to episode. The boundary leaves room to stop.
defaults: [calm, _self_]

ladder: {condition: speed_m_s, low: 0, high: 20}
boundary: {limit_m: 30, max_altitude_m: 30}

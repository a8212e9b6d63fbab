defaults: [calm, _self_]

conditions:
  disturbance: {extra_delay_s: [0.06, 0.06], jitter_s: 0.02}

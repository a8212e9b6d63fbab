# Everything in the aircraft's own axes, divided by a fixed scale. What grows large in an upset is compressed.
limit: 15
features:
  position_error_body: {scale: 0.5, compress: true}
  error_integral_body: {scale: 0.4}
  velocity_body: {scale: 0.5, compress: true}
  gravity_body: {scale: 0.3}
  body_rates: {scale: 0.7, compress: true}
  recent_actions: {params: {count: 3}}

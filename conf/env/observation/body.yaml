# Everything in the aircraft's own axes, divided by a fixed scale. What grows large in an upset is compressed.
name: ${file_name:env/observation}
limit: 15
features:
  - {function: position_error_body, scale: 0.5, compress: true}
  - {function: error_integral_body, scale: 0.4}
  - {function: velocity_body, scale: 0.5, compress: true}
  - {function: gravity_body, scale: 0.3}
  - {function: body_rates, scale: 0.7, compress: true}
  - {function: recent_actions, params: {count: 3}}

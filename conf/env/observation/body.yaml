# Everything in the aircraft's own axes, divided by a fixed scale.
name: body
limit: 15
features:
  - {function: position_error_body, scale: 0.5}
  - {function: error_integral_body, scale: 0.3}
  - {function: velocity_body, scale: 0.5}
  - {function: gravity_body, scale: 0.2}
  - {function: body_rates, scale: 0.7}
  - {function: recent_actions, params: {count: 3}}

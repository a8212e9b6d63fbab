# `body`, with accelerations and the routine. The generalist has it.
name: ${file_name:env/observation}
limit: 15
features:
  - {function: position_error_body, scale: 0.3, compress: true}
  - {function: error_integral_body, scale: 0.4}
  - {function: velocity_body, scale: 0.4, compress: true}
  - {function: gravity_body, scale: 0.25}
  - {function: body_rates, scale: 0.6, compress: true}
  - {function: force_body, scale: 1.5, compress: true}
  - {function: angular_acceleration, scale: 3, compress: true}
  - {function: target_velocity_body, scale: 1}
  - {function: target_acceleration_body, scale: 0.7}
  - {function: target_spin, scale: 1.5, compress: true}
  - {function: recent_actions, params: {count: 2, every: 4}}

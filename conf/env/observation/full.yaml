# `body`, with accelerations and the routine. The generalist has it.
limit: 15
features:
  position_error_body: {scale: 0.3, compress: true}
  error_integral_body: {scale: 0.4}
  velocity_body: {scale: 0.4, compress: true}
  gravity_body: {scale: 0.25}
  body_rates: {scale: 0.6, compress: true}
  force_body: {scale: 1.5, compress: true}
  angular_acceleration: {scale: 3, compress: true}
  target_velocity_body: {scale: 1}
  target_acceleration_body: {scale: 0.7}
  target_spin: {scale: 1.5, compress: true}
  recent_actions: {params: {count: 2, every: 4}}

# A half-kilogram foam model, twitchy, whose elevator channel is reversed.
name: park
mass_kg: 0.5
inertia_kg_m2: [0.011, 0.022, 0.032]
span_m: 0.95
fuselage_side_m2: 0.08
wing: {area_m2: 0.21, washed_m2: 0.055, arm_m: 0.0, flap_share: 0.35, throw_deg: 40, misrigged_deg: 0}
tailplane: {area_m2: 0.05, washed_m2: 0.026, arm_m: 0.55, flap_share: 0.5, throw_deg: 40, misrigged_deg: 1.0}
fin: {area_m2: 0.035, washed_m2: 0.022, arm_m: 0.6, flap_share: 0.6, throw_deg: 40, misrigged_deg: -0.5}
propeller_diameter_m: 0.254
propeller_inertia_kg_m2: 0.00004
side_thrust_deg: 1.0
down_thrust_deg: 0.0
battery_v: 11.1
motor_kv: 1192
motor_ohm: 0.11
servo_deg_s: 500
servo_lag_s: 0.015
radio_delay_s: 0.02
expo: 0.3
reversed: [elevator]

# A 3 kg pattern model: a long tail, small throws, little expo, and reversed aileron and elevator channels.
name: pattern
mass_kg: 3.0
inertia_kg_m2: [0.17, 0.46, 0.61]
span_m: 1.6
fuselage_side_m2: 0.28
wing: {area_m2: 0.52, washed_m2: 0.16, arm_m: 0.04, flap_share: 0.27, throw_deg: 28, misrigged_deg: 0.5}
tailplane: {area_m2: 0.12, washed_m2: 0.06, arm_m: 1.05, flap_share: 0.35, throw_deg: 26, misrigged_deg: -1.0}
fin: {area_m2: 0.075, washed_m2: 0.045, arm_m: 1.1, flap_share: 0.45, throw_deg: 28, misrigged_deg: 1.0}
propeller_diameter_m: 0.432
propeller_inertia_kg_m2: 0.0007
side_thrust_deg: 2.5
down_thrust_deg: 1.5
battery_v: 22.2
motor_kv: 400
motor_ohm: 0.04
servo_deg_s: 300
servo_lag_s: 0.02
radio_delay_s: 0.045
expo: 0.15
reversed: [aileron, elevator]

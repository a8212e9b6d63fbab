# A 1.5 kg balsa 3D model.
name: sport
mass_kg: 1.5
inertia_kg_m2: [0.055, 0.11, 0.16]
span_m: 1.25
fuselage_side_m2: 0.13
wing: {area_m2: 0.34, washed_m2: 0.095, arm_m: 0.01, flap_share: 0.3, throw_deg: 36, misrigged_deg: 0}
tailplane: {area_m2: 0.08, washed_m2: 0.04, arm_m: 0.72, flap_share: 0.45, throw_deg: 35, misrigged_deg: -1.0}
fin: {area_m2: 0.05, washed_m2: 0.032, arm_m: 0.78, flap_share: 0.55, throw_deg: 35, misrigged_deg: 0.5}
propeller_diameter_m: 0.33
propeller_inertia_kg_m2: 0.00018
side_thrust_deg: 2.0
down_thrust_deg: 0.5
battery_v: 14.8
motor_kv: 730
motor_ohm: 0.045
servo_deg_s: 400
servo_lag_s: 0.02
radio_delay_s: 0.03
expo: 0.4
reversed: []

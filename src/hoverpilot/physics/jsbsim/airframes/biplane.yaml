# A 1 kg biplane: short-coupled, slab-sided, with a heavy propeller, slow servos and a reversed rudder.
name: biplane
mass_kg: 1.0
inertia_kg_m2: [0.028, 0.05, 0.068]
span_m: 0.9
fuselage_side_m2: 0.12
wing: {area_m2: 0.32, washed_m2: 0.11, arm_m: 0.015, flap_share: 0.25, throw_deg: 28, misrigged_deg: -0.5}
tailplane: {area_m2: 0.055, washed_m2: 0.032, arm_m: 0.5, flap_share: 0.4, throw_deg: 30, misrigged_deg: -1.5}
fin: {area_m2: 0.04, washed_m2: 0.026, arm_m: 0.54, flap_share: 0.5, throw_deg: 30, misrigged_deg: 1.0}
propeller_diameter_m: 0.305
propeller_inertia_kg_m2: 0.00022
side_thrust_deg: 2.0
down_thrust_deg: 1.0
battery_v: 11.1
motor_kv: 880
motor_ohm: 0.06
servo_deg_s: 220
servo_lag_s: 0.03
radio_delay_s: 0.035
expo: 0.45
reversed: [rudder]

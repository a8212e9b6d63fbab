# A 2.5 kg profile model on a slow radio, whose aileron and rudder channels are reversed.
name: profile
mass_kg: 2.5
inertia_kg_m2: [0.13, 0.24, 0.35]
span_m: 1.45
fuselage_side_m2: 0.24
wing: {area_m2: 0.5, washed_m2: 0.14, arm_m: 0.03, flap_share: 0.3, throw_deg: 30, misrigged_deg: 0.5}
tailplane: {area_m2: 0.11, washed_m2: 0.055, arm_m: 0.8, flap_share: 0.4, throw_deg: 30, misrigged_deg: 1.5}
fin: {area_m2: 0.07, washed_m2: 0.04, arm_m: 0.86, flap_share: 0.5, throw_deg: 32, misrigged_deg: -1.0}
propeller_diameter_m: 0.406
propeller_inertia_kg_m2: 0.0005
side_thrust_deg: 2.5
down_thrust_deg: -1.0
battery_v: 18.5
motor_kv: 518
motor_ohm: 0.035
servo_deg_s: 260
servo_lag_s: 0.025
radio_delay_s: 0.05
expo: 0.55
reversed: [aileron, rudder]

# A fast 0.8 kg model with a small wing, a small propeller and thrust to spare. Its aileron and elevator are reversed.
name: racer
mass_kg: 0.8
inertia_kg_m2: [0.013, 0.034, 0.045]
span_m: 0.9
fuselage_side_m2: 0.06
wing: {area_m2: 0.16, washed_m2: 0.048, arm_m: 0.015, flap_share: 0.27, throw_deg: 30, misrigged_deg: -0.5}
tailplane: {area_m2: 0.036, washed_m2: 0.02, arm_m: 0.55, flap_share: 0.4, throw_deg: 30, misrigged_deg: 1.0}
fin: {area_m2: 0.024, washed_m2: 0.016, arm_m: 0.58, flap_share: 0.45, throw_deg: 32, misrigged_deg: 1.0}
fin_height_m: 0.05
propeller_diameter_m: 0.254
propeller_inertia_kg_m2: 0.00005
side_thrust_deg: 1.0
down_thrust_deg: 0.0
battery_v: 14.8
motor_kv: 950
motor_ohm: 0.08
servo_deg_s: 500
servo_lag_s: 0.015
radio_delay_s: 0.02
expo: 0.45
reversed: [aileron, elevator]

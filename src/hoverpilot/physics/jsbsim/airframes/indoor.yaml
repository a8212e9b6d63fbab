# A 220 g sheet-foam indoor model with huge throws, whose throttle and aileron channels are reversed.
name: indoor
mass_kg: 0.22
inertia_kg_m2: [0.0032, 0.0075, 0.0103]
span_m: 0.8
fuselage_side_m2: 0.085
wing: {area_m2: 0.17, washed_m2: 0.045, arm_m: 0.02, flap_share: 0.42, throw_deg: 45, misrigged_deg: 1.5}
tailplane: {area_m2: 0.04, washed_m2: 0.02, arm_m: 0.48, flap_share: 0.65, throw_deg: 50, misrigged_deg: -2.0}
fin: {area_m2: 0.032, washed_m2: 0.018, arm_m: 0.52, flap_share: 0.7, throw_deg: 50, misrigged_deg: 1.5}
propeller_diameter_m: 0.203
propeller_inertia_kg_m2: 0.000012
side_thrust_deg: 0.0
down_thrust_deg: 0.0
battery_v: 7.4
motor_kv: 2000
motor_ohm: 0.22
servo_deg_s: 650
servo_lag_s: 0.01
radio_delay_s: 0.015
expo: 0.6
reversed: [aileron, throttle]

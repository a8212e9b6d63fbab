# A 2 kg model with a big wing, a thrust of only 1.3 times its weight, and a tall fin whose rudder rolls it hard.
name: utility
mass_kg: 2.0
inertia_kg_m2: [0.09, 0.17, 0.25]
span_m: 1.5
fuselage_side_m2: 0.15
wing: {area_m2: 0.44, washed_m2: 0.11, arm_m: 0.02, flap_share: 0.3, throw_deg: 34, misrigged_deg: 0.5}
tailplane: {area_m2: 0.09, washed_m2: 0.042, arm_m: 0.82, flap_share: 0.42, throw_deg: 32, misrigged_deg: 1.0}
fin: {area_m2: 0.06, washed_m2: 0.036, arm_m: 0.86, flap_share: 0.5, throw_deg: 34, misrigged_deg: -0.5}
fin_height_m: 0.22
propeller_diameter_m: 0.356
propeller_inertia_kg_m2: 0.00026
side_thrust_deg: 2.0
down_thrust_deg: 1.0
battery_v: 11.1
motor_kv: 712
motor_ohm: 0.03
servo_deg_s: 330
servo_lag_s: 0.025
radio_delay_s: 0.025
expo: 0.3
reversed: [rudder]
